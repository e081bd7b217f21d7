library roman;

{$mode objfpc}{$H+}

uses ctypes, numerals;

function WriteNumeral(number: cint; text: PAnsiChar; size: cint): cint; cdecl;
var
  numeral: string;
begin
  numeral := NumeralOf(number);
  if (numeral = '') or (Length(numeral) >= size) then
    Exit(0);
  Move(PAnsiChar(numeral)^, text^, Length(numeral) + 1);
  Result := 1;
end;

exports
  WriteNumeral name 'roman_write';

end.
