add_executable(graph_layer graph_layer.cpp)
target_link_libraries(graph_layer PRIVATE weft_all_backends)

if(WEFT_BUILD_TESTS)
  add_test(NAME example.graph_layer COMMAND graph_layer)
endif()
