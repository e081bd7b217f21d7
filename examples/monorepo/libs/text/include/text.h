#pragma once

// The first character that is neither a space nor a tab.
const char* text_skip_spaces(const char* text);
