import ctypes

import kiss_c
import lauxlib_c
import lua_c
import sqlite_c
import zlib_c


def compress_and_expand():
    buffer = zlib_c.Bytef * 1000
    plain, packed, back = buffer(*(i % 7 for i in range(1000))), buffer(), buffer()
    stream = zlib_c.z_stream(next_in=plain, avail_in=len(plain), next_out=packed, avail_out=len(packed))
    zlib_c.deflateInit_(stream, zlib_c.Z_BEST_COMPRESSION, zlib_c.ZLIB_VERSION, ctypes.sizeof(stream))
    ended = zlib_c.deflate(stream, zlib_c.Z_FINISH) == zlib_c.Z_STREAM_END
    size = zlib_c.uLongf(len(back))
    zlib_c.uncompress(back, size, packed, stream.total_out)
    print("zlib", size.value, int(ended and stream.total_out < 100 and bytes(back) == bytes(plain)))


@sqlite_c.sqlite3_callback
def print_row(_data, _count, values, _names):
    print("sqlite", ctypes.string_at(values[0]).decode())
    return sqlite_c.SQLITE_OK


def query():
    database = ctypes.POINTER(sqlite_c.sqlite3)()
    sqlite_c.sqlite3_open(b":memory:", ctypes.byref(database))
    sqlite_c.sqlite3_exec(database, sqlite_c.sqlite3_mprintf(b"select %d * 7", 6), print_row, None, None)


def evaluate():
    made = lauxlib_c.luaL_newstate()
    lauxlib_c.luaL_loadstring(made, b"return 1 << 10")
    state = ctypes.cast(made, ctypes.POINTER(lua_c.lua_State))
    lua_c.lua_pcallk(state, 0, 1, 0, 0, None)
    print("lua", lua_c.lua_tointegerx(state, -1, None))


def transform():
    samples = kiss_c.kiss_fft_cpx * 4
    times, bins = samples((1, 0), (2, 0), (3, 0), (4, 0)), samples()
    kiss_c.kiss_fft(kiss_c.kiss_fft_alloc(4, 0, None, None), times, bins)
    print("fft", round(bins[0].r), round(bins[1].r), round(bins[1].i))


compress_and_expand()
query()
evaluate()
transform()
