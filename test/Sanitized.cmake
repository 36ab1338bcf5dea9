# A core of the tests again, under sanitizers, inside an ordinary build. The `sanitize` preset covers them all.
option(WEFT_SANITIZED_TESTS "Also build some tests with sanitizers" OFF)
if(NOT WEFT_SANITIZED_TESTS)
  return()
endif()

function(weft_add_sanitizer name checks)
  add_library(weft_${name}_sanitizer INTERFACE)
  target_link_libraries(weft_${name}_sanitizer INTERFACE weft::weft)
  target_compile_options(weft_${name}_sanitizer INTERFACE -O0 -fsanitize=${checks} -fno-sanitize-recover=all)
  target_link_options(weft_${name}_sanitizer INTERFACE -fsanitize=${checks})
endfunction()

weft_add_sanitizer(address address,undefined)
weft_add_sanitizer(thread thread)
set(weft_asan_options ASAN_OPTIONS=detect_stack_use_after_return=0)  # GCC's misaligns the stack for AVX-512

weft_add_test_program(sanitized cpu arrays/ownership.cpp arrays/overlap.cpp arrays/csr.cpp kernels/gathers.cpp)
target_link_libraries(test_sanitized PRIVATE weft_address_sanitizer)
weft_run_files(sanitized test_sanitized "${weft_asan_options}")

# ThreadSanitizer cannot see how OpenMP's own threads wait for one another, so there are none.
add_executable(sanitized_threads programs/shared_between_threads.cpp)
target_link_libraries(sanitized_threads PRIVATE weft_thread_sanitizer weft_all_backends)
add_test(NAME sanitized.threads COMMAND sanitized_threads)
set_tests_properties(sanitized.threads PROPERTIES ENVIRONMENT OMP_NUM_THREADS=1)
