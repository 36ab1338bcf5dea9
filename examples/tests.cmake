set(backends cpu)
if(WEFT_HAS_CUDA)
  list(APPEND backends cuda)
endif()
if(WEFT_HAS_OPENCL)
  list(APPEND backends opencl)
endif()

set(WEFT_CORA "${WEFT_MATRICES}/../graphs/cora.npz" CACHE FILEPATH "The graph to train on, if present")
set(clusters_arguments --points 20000)
set(graph_network_arguments "${WEFT_CORA}" --epochs 60)

foreach(example IN LISTS examples)
  foreach(backend IN LISTS backends)
    add_test(NAME example.${example}.${backend} COMMAND ${example} ${${example}_arguments} --backend ${backend})
  endforeach()
endforeach()

if(WEFT_HAS_MPI)
  weft_add_mpi_tests(example.distributed_heat distributed_heat PROCESSES 1 3)
endif()

add_test(NAME example.graph_network.numpy
         COMMAND "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/graph_network.py" $<TARGET_FILE:graph_network>
                 "${WEFT_CORA}" 60 --backend cpu)
weft_python_has(has_scipy "import scipy")
if(NOT has_scipy)
  set_tests_properties(example.graph_network.numpy PROPERTIES DISABLED ON)
endif()
if(NOT EXISTS "${WEFT_CORA}" OR NOT WEFT_HAS_ZLIB)
  foreach(test IN LISTS backends ITEMS numpy)
    set_tests_properties(example.graph_network.${test} PROPERTIES DISABLED ON)
  endforeach()
endif()

# These have many programs and little data, and PoCL takes most of its time to optimize them.
if(WEFT_HAS_OPENCL)
  set_tests_properties(example.clusters.opencl example.graph_network.opencl PROPERTIES
                       ENVIRONMENT "POCL_WORK_GROUP_METHOD=loops;POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable")
endif()

if(NOT UNIX)
  return()
endif()

# CTest looks at either the output or the exit code, so a shell adds the one to the other.
function(weft_expect name pattern example)
  add_test(NAME example.${example}.${name}
           COMMAND sh -c [["$@"; echo "exit $?"]] sh $<TARGET_FILE:${example}> --backend cpu ${ARGN})
  set_tests_properties(example.${example}.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}")
endfunction()

function(weft_expect_refusal name message example)
  weft_expect(${name} "${message}[^\n]*\nexit 2\n$" ${example} ${ARGN})
endfunction()

# The tests run in the folder that these files go to.
function(weft_write_matrix name)
  list(JOIN ARGN "\n" lines)
  file(CONFIGURE OUTPUT ${name}.mtx CONTENT "%%MatrixMarket matrix coordinate real general\n${lines}\n")
endfunction()

weft_write_matrix(wide "2 3 1" "1 3 1")
weft_write_matrix(one_link "2 2 1" "1 2 1")
weft_write_matrix(infinite "1 1 1" "1 1 inf")
weft_write_matrix(indefinite "2 2 4" "1 1 1" "1 2 -3" "2 1 -3" "2 2 2")
weft_write_matrix(two_triangles "4 4 7" "1 2 1" "2 1 5" "2 3 1" "3 1 1" "3 3 1" "3 4 -1" "4 2 1")

# The second node dangles, and its rank is 1.85 / 2.85.
weft_expect(dangling "node 1 [^\n]* 0\\.649\n.*exit 0" pagerank one_link.mtx)
weft_expect(directed "\n2 triangles\n.*exit 0" triangles two_triangles.mtx)
weft_expect(help "^usage: wave [^\n]*\nexit 0" wave --help)
weft_expect(empty_batch "2 mini-batches.*exit 0" graph_layer wide.mtx)

weft_expect_refusal(missing_file "absent.mtx" triangles absent.mtx)
weft_expect_refusal(no_file "needs a citation graph" graph_network)
weft_expect_refusal(not_finite "not finite" graph_layer infinite.mtx)
weft_expect_refusal(not_square "not square" pagerank wide.mtx)
weft_expect_refusal(no_convergence "no convergence" pagerank one_link.mtx --iterations 2)
weft_expect_refusal(not_symmetric "not symmetric" conjugate_gradients one_link.mtx)
weft_expect_refusal(indefinite "not positive definite" conjugate_gradients indefinite.mtx)
weft_expect_refusal(no_convergence "no convergence" conjugate_gradients --iterations 2)
weft_expect_refusal(unknown_option "usage" wave --step 5)
weft_expect_refusal(bad_number "whole number" wave --steps 1e3)
weft_expect_refusal(unknown_backend "no back end" wave --backend abacus)
