{$mode objfpc}
uses ctypes, kiss_c, lauxlib_c, lua_c, sqlite_c, zlib_c;

procedure CompressAndExpand;
var
  plain, squeezed, back: array[0..999] of Bytef;
  stream: z_stream;
  size: uLongf;
  ended: Boolean;
  i: Integer;
begin
  for i := 0 to High(plain) do plain[i] := i mod 7;
  stream := Default(z_stream);
  stream.next_in := @plain;
  stream.avail_in := Length(plain);
  stream.next_out := @squeezed;
  stream.avail_out := Length(squeezed);
  deflateInit_(@stream, Z_BEST_COMPRESSION, ZLIB_VERSION, SizeOf(stream));
  ended := deflate(@stream, Z_FINISH) = Z_STREAM_END;
  size := Length(back);
  uncompress(@back, @size, @squeezed, stream.total_out);
  WriteLn('zlib ', size, ' ', Ord(ended and (stream.total_out < 100) and (CompareByte(plain, back, size) = 0)));
end;

function PrintRow(data: Pointer; count: cint; values, names: PPAnsiChar): cint; cdecl;
begin
  WriteLn('sqlite ', values[0]);
  Result := SQLITE_OK;
end;

procedure Query;
var
  database: Psqlite3;
begin
  sqlite3_open(':memory:', @database);
  sqlite3_exec(database, sqlite3_mprintf('select %d * 7', 6), @PrintRow, nil, nil);
end;

procedure Evaluate;
var
  state: Pointer;
begin
  state := luaL_newstate();
  luaL_loadstring(state, 'return 1 << 10');
  lua_pcallk(state, 0, 1, 0, 0, nil);
  WriteLn('lua ', lua_tointegerx(state, -1, nil));
end;

procedure Transform;
var
  times, bins: array[0..3] of kiss_fft_cpx;
  i: Integer;
begin
  for i := 0 to 3 do begin
    times[i].r := i + 1;
    times[i].i := 0;
  end;
  kiss_fft(kiss_fft_alloc(4, 0, nil, nil), @times, @bins);
  WriteLn('fft ', Round(bins[0].r), ' ', Round(bins[1].r), ' ', Round(bins[1].i));
end;

begin
  CompressAndExpand;
  Query;
  Evaluate;
  Transform;
end.
