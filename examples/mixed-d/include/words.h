#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// The mean length of the words in `text`, other than articles. Written in D.
double mean_word_length(const char* text);

#ifdef __cplusplus
}
#endif
