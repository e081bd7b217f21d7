module words;

import std.algorithm.iteration : splitter;
import std.string : fromStringz;

import tally;

private __gshared bool[string] articles;

// This needs the runtime, and runs before `main` in whichever language that is.
shared static this()
{
    articles = ["a": true, "an": true, "the": true];
}

extern (C) double mean_word_length(const(char)* text)
{
    Tally lengths;
    foreach (word; text.fromStringz.splitter(' '))
    {
        if (word !in articles)
            tally_add(&lengths, cast(int) word.length);
    }
    return tally_mean(&lengths);
}
