unit numerals;

{$mode objfpc}{$H+}

interface

// Empty unless the number is from 1 to 3999.
function NumeralOf(number: Integer): string;

implementation

const
  Values: array[0..12] of Integer = (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1);
  Signs: array[0..12] of string = ('M', 'CM', 'D', 'CD', 'C', 'XC', 'L', 'XL', 'X', 'IX', 'V', 'IV', 'I');

function NumeralOf(number: Integer): string;
var
  i: Integer;
begin
  Result := '';
  if number > 3999 then
    Exit;
  for i := Low(Values) to High(Values) do
    while number >= Values[i] do
    begin
      Result := Result + Signs[i];
      Dec(number, Values[i]);
    end;
end;

end.
