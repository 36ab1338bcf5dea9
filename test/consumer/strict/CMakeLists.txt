# A project that asks more of weft: every header in two source files, warnings as errors, weft first used in a
# subdirectory, a library of its own to export, and its settings left alone. It takes weft from WEFT_FOLDER if that
# is given, else from find_package.
cmake_minimum_required(VERSION 3.22)
project(strict CXX)
enable_testing()

# With Clang, warn in weft's headers although they are system headers here.
add_compile_options(-Wall -Wextra -Werror $<$<CXX_COMPILER_ID:Clang>:--no-system-header-prefix=weft/>)

include(Settings.cmake)
record_settings(before)
add_subdirectory(library)
if(NOT WEFT_FOLDER)
  find_package(weft REQUIRED)
  find_package(weft 0.1 REQUIRED)
  find_package(weft 0.1...<0.3 REQUIRED)
  find_package(weft 0.2.0 EXACT REQUIRED COMPONENTS opencl)
endif()
record_settings(after)
require_equal_settings(before after)

add_executable(strict main.cpp)
target_link_libraries(strict PRIVATE products weft::opencl)

include(EveryHeader.cmake)
include_every_header(strict products)
