#pragma once

// Code that no expression changes is declared, and then defined as WEFT_OUT_OF_LINE under `#if
// WEFT_DEFINITIONS`. By default each source file sees the definitions. With the target weft::compiled, only
// its runtime.cpp does.

#if !defined(WEFT_COMPILED)
#define WEFT_OUT_OF_LINE [[gnu::noinline]] inline
#define WEFT_DEFINITIONS 1
#elif defined(WEFT_COMPILING)
#define WEFT_OUT_OF_LINE
#define WEFT_DEFINITIONS 1
#else
#define WEFT_OUT_OF_LINE
#define WEFT_DEFINITIONS 0
#endif
