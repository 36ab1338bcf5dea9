#pragma once

// Code that no expression changes is declared WEFT_OUT_OF_LINE, and defined under `#if WEFT_DEFINITIONS`.
// By default it is inline. With the target weft::compiled, only compiled/weft.cpp sees the definitions.

#if !defined(WEFT_COMPILED)
#define WEFT_OUT_OF_LINE inline
#define WEFT_DEFINITIONS 1
#elif defined(WEFT_COMPILING)
#define WEFT_OUT_OF_LINE
#define WEFT_DEFINITIONS 1
#else
#define WEFT_OUT_OF_LINE
#define WEFT_DEFINITIONS 0
#endif
