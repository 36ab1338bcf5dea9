set(WEFT_FIRST_SEED 0 CACHE STRING "The first of the random programs")
set(WEFT_PROGRAMS 16 CACHE STRING "How many random programs to test")
set(WEFT_DISTRIBUTED_PROGRAMS 14 CACHE STRING "How many random programs to test on several processes")

function(weft_add_fast_math_test name library)
  add_executable(test_${name} fast_math.cpp)
  target_link_libraries(test_${name} PRIVATE ${library} weft_own_settings)
  target_compile_options(test_${name} PRIVATE -O3 -ffast-math)
  target_link_options(test_${name} PRIVATE -ffast-math)
  add_test(NAME differential.${name} COMMAND test_${name})
endfunction()

if(NOT WEFT_HAS_CUDA)
  weft_add_fast_math_test(fast_math weft::weft)
  weft_add_fast_math_test(fast_math_compiled weft::compiled)
endif()

weft_python_has(has_numpy "import numpy")
if(NOT has_numpy)
  add_test(NAME differential COMMAND "${CMAKE_COMMAND}" -E false)
  set_tests_properties(differential PROPERTIES DISABLED ON)
  return()
endif()

file(GLOB generator CONFIGURE_DEPENDS generate.py programs/*.py)

# Further arguments go to the generator.
function(weft_add_random_programs name first count library)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  file(MAKE_DIRECTORY "${folder}")
  add_executable(test_${name} main.cpp)
  target_include_directories(test_${name} PRIVATE ..)
  target_link_libraries(test_${name} PRIVATE ${library} weft_own_settings)
  target_compile_options(test_${name} PRIVATE -O0)
  while(count GREATER 0)
    set(batch 16)
    if(count LESS batch)
      set(batch ${count})
    endif()
    add_custom_command(OUTPUT "${folder}/from_${first}.cpp" DEPENDS ${generator}
                       COMMAND "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/generate.py" ${first} ${batch}
                               "${folder}/from_${first}.cpp" ${ARGN})
    target_sources(test_${name} PRIVATE "${folder}/from_${first}.cpp")
    math(EXPR first "${first} + ${batch}")
    math(EXPR count "${count} - ${batch}")
  endwhile()
endfunction()

function(weft_run_random_programs test name backend environment)
  add_test(NAME ${test} COMMAND test_${name} "${CMAKE_CURRENT_BINARY_DIR}/${name}" ${backend})
  set_tests_properties(${test} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

weft_add_random_programs(differential ${WEFT_FIRST_SEED} ${WEFT_PROGRAMS} "weft_all_backends;weft::compiled")
weft_run_random_programs(differential.cpu differential cpu "")
if(WEFT_HAS_CUDA)
  weft_run_random_programs(differential.cuda differential cuda "")
endif()
if(WEFT_HAS_OPENCL)
  weft_run_random_programs(differential.opencl differential opencl WEFT_OPENCL_CPU_OFFLOAD=0)
endif()

if(WEFT_HAS_MPI)
  weft_add_random_programs(distributed ${WEFT_FIRST_SEED} ${WEFT_DISTRIBUTED_PROGRAMS} "weft::mpi;weft::compiled"
                           --distributed)
  weft_add_mpi_tests(differential.distributed test_distributed
                     ARGUMENTS "${CMAKE_CURRENT_BINARY_DIR}/distributed" $<IF:$<BOOL:${WEFT_HAS_CUDA}>,cuda,cpu>)
endif()

if(WEFT_SANITIZED_TESTS)
  weft_add_random_programs(sanitized_differential 100 12 weft_address_sanitizer)
  weft_run_random_programs(sanitized.differential sanitized_differential cpu "${weft_asan_options}")
endif()

add_subdirectory(real)
