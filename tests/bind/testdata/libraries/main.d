import core.stdc.stdio : printf;
import kiss_c, lua_c, sqlite_c, zlib_c;
static import lauxlib_c;

void compressAndExpand() {
    ubyte[1000] plain, packed, back;
    foreach (i, ref b; plain) b = i % 7;
    z_stream stream = {next_in: plain.ptr, avail_in: plain.length, next_out: packed.ptr, avail_out: packed.length};
    deflateInit_(&stream, Z_BEST_COMPRESSION, ZLIB_VERSION, z_stream.sizeof);
    const ended = deflate(&stream, Z_FINISH) == Z_STREAM_END;
    uLongf size = back.length;
    uncompress(back.ptr, &size, packed.ptr, stream.total_out);
    printf("zlib %d %d\n", cast(int) size, ended && stream.total_out < 100 && back == plain);
}

extern (C) int printRow(void*, int, char** values, char**) {
    printf("sqlite %s\n", values[0]);
    return SQLITE_OK;
}

void query() {
    sqlite3* database;
    sqlite3_open(":memory:", &database);
    sqlite3_exec(database, sqlite3_mprintf("select %d * 7", 6), &printRow, null, null);
}

void evaluate() {
    auto made = lauxlib_c.luaL_newstate();
    lauxlib_c.luaL_loadstring(made, "return 1 << 10");
    auto state = cast(lua_State*) made;
    lua_pcallk(state, 0, 1, 0, 0, null);
    printf("lua %lld\n", lua_tointegerx(state, -1, null));
}

void transform() {
    kiss_fft_cpx[4] times, bins;
    foreach (i, ref time; times) time = kiss_fft_cpx(i + 1, 0);
    kiss_fft(kiss_fft_alloc(4, 0, null, null), times.ptr, bins.ptr);
    printf("fft %.0f %.0f %.0f\n", bins[0].r, bins[1].r, bins[1].i);
}

extern (C) int main() {
    compressAndExpand();
    query();
    evaluate();
    transform();
    return 0;
}
