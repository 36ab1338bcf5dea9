# Rows 11 and 11b: two programs, each in weft and in Eigen.

set(readme "${PROJECT_SOURCE_DIR}/README.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${readme}")
file(READ "${readme}" text)
if(NOT text MATCHES "```cpp\n([^`]*)```")
  message(FATAL_ERROR "README.md has no program for row 11")
endif()
set(program "${CMAKE_MATCH_1}")
file(CONFIGURE OUTPUT first_weft.cpp CONTENT "@program@" @ONLY)

# scripts/compile-time repeats these targets' commands, so they take a user's flags and not those of weft's own programs.
function(weft_add_timed_targets name source)
  set(stem compile_time_${name})
  add_executable(${stem}_eigen ${name}_eigen.cpp)
  target_include_directories(${stem}_eigen SYSTEM PRIVATE "${WEFT_EIGEN_INCLUDE_DIR}")
  target_link_libraries(${stem}_eigen PRIVATE $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)

  add_executable(${stem}_header_only "${source}")
  target_link_libraries(${stem}_header_only PRIVATE weft::weft)

  # Not linked, since this build's library has other flags.
  add_library(${stem}_compiled OBJECT "${source}")
  target_link_libraries(${stem}_compiled PRIVATE weft::compiled)

  foreach(target ${stem}_eigen ${stem}_header_only ${stem}_compiled)
    target_compile_features(${target} PRIVATE cxx_std_20)
    target_compile_options(${target} PRIVATE -O2)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endforeach()
endfunction()

# The variant that checks the answer with weft::compiled, and the only one that the tests wait for.
function(weft_add_quick_target name source)
  set(target compile_time_${name}_quick)
  add_executable(${target} "${source}")
  target_link_libraries(${target} PRIVATE weft::compiled weft_own_settings)
  target_compile_options(${target} PRIVATE -O0)
  if(WEFT_BUILD_TESTS AND WEFT_ALL_TESTS)
    add_test(NAME bench.compile_time.${name} COMMAND ${target})
  else()
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

set(first_source "${CMAKE_CURRENT_BINARY_DIR}/first_weft.cpp")
set(model_source model_weft.cpp)
foreach(name first model)
  weft_add_timed_targets(${name} "${${name}_source}")
  weft_add_quick_target(${name} "${${name}_source}")
endforeach()
if(WEFT_BUILD_TESTS AND WEFT_ALL_TESTS)
  set_tests_properties(bench.compile_time.first PROPERTIES PASS_REGULAR_EXPRESSION "^..4, 15.,\n .0, 5..\n$")
endif()
