set(WEFT_SWEEP_FIRST_SEED 1 CACHE STRING "The seed of row 15's first statement")
set(WEFT_SWEEP_STATEMENTS 200 CACHE STRING "How many statements row 15 has")

set(sources "")
foreach(number RANGE 15)
  list(APPEND sources "${CMAKE_CURRENT_BINARY_DIR}/statements_${number}.cpp")
endforeach()
add_custom_command(OUTPUT ${sources} DEPENDS draw.py
                   COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/draw.py" "${CMAKE_CURRENT_BINARY_DIR}"
                           ${WEFT_SWEEP_FIRST_SEED} ${WEFT_SWEEP_STATEMENTS} 16)

add_executable(weft_sweep EXCLUDE_FROM_ALL main.cpp ../measure.cpp ${sources})
target_include_directories(weft_sweep PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(weft_sweep PRIVATE weft::weft weft::compiled weft_own_settings)
