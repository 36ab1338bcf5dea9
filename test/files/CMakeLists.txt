# Parsing happens on the host, so these run on cpu. arrays/round_trips.cpp covers the other back ends.
file(GLOB file_tests CONFIGURE_DEPENDS *.cpp)
list(FILTER file_tests EXCLUDE REGEX "/without_zlib.cpp$")
if(NOT WEFT_HAS_ZLIB)
  list(FILTER file_tests EXCLUDE REGEX "/compressed.cpp$")
endif()
weft_add_suite(files ${file_tests})
weft_add_suite(no_zlib without_zlib.cpp)

set(folder "${CMAKE_CURRENT_BINARY_DIR}/exchange")
target_compile_definitions(test_files PRIVATE WEFT_EXCHANGE="${folder}")

set(python_side "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/exchange.py")
add_test(NAME files.python_writes COMMAND ${python_side} write "${folder}")
add_test(NAME files.python_checks COMMAND ${python_side} check "${folder}" $<$<BOOL:${WEFT_HAS_ZLIB}>:--zlib>)
set_tests_properties(files.python_writes PROPERTIES FIXTURES_SETUP written_by_python)
set_tests_properties(files.exchange PROPERTIES FIXTURES_REQUIRED written_by_python FIXTURES_SETUP written_by_weft)
set_tests_properties(files.python_checks PROPERTIES FIXTURES_REQUIRED written_by_weft)

weft_python_has(has_scipy "from scipy.sparse import csr_array")
if(NOT has_scipy)
  set_tests_properties(files.python_writes files.exchange files.python_checks PROPERTIES DISABLED ON)
endif()
