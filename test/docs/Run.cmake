# Runs one example in an empty folder with its page's files, and compares what it prints with the page.
# Takes LAUNCHER, PROGRAM, EXAMPLE, PLACE, FILES and PICTURE. With DRAW, it renders the picture instead of checking it.
cmake_minimum_required(VERSION 3.22)

set(folder "${CMAKE_CURRENT_BINARY_DIR}/runs/${EXAMPLE}")
file(REMOVE_RECURSE "${folder}")
file(MAKE_DIRECTORY "${folder}")
if(IS_DIRECTORY "${FILES}")
  file(COPY "${FILES}/" DESTINATION "${folder}")
endif()

execute_process(COMMAND "${CMAKE_COMMAND}" -E env WEFT_CACHE_DIR= "WEFT_EXAMPLE=${EXAMPLE}" ${LAUNCHER} "${PROGRAM}"
                WORKING_DIRECTORY "${folder}" OUTPUT_VARIABLE printed RESULT_VARIABLE result)
if(NOT result EQUAL 0)
  message(NOTICE "${printed}")
  message(FATAL_ERROR "${PLACE}: the example failed: ${result}")
endif()

if(PICTURE)
  string(SHA256 digest "${printed}")
  set(stamp "<!-- Rendered from the dot text with SHA-256 ${digest} -->\n")
  if(DRAW)
    file(WRITE "${folder}/picture.dot" "${printed}")
    execute_process(COMMAND dot -Tsvg -Gfontname=Helvetica -Nfontname=Helvetica "${folder}/picture.dot"
                    OUTPUT_VARIABLE drawing COMMAND_ERROR_IS_FATAL ANY)
    file(WRITE "${PICTURE}" "${drawing}${stamp}")
    return()
  endif()
  file(READ "${PICTURE}" drawing)
  if(NOT drawing MATCHES "${stamp}")
    message(FATAL_ERROR "${PLACE}: ${PICTURE} is out of date: build the target docs_pictures.")
  endif()
  return()
endif()

file(READ "${CMAKE_CURRENT_BINARY_DIR}/shown/${EXAMPLE}.txt" shown)
foreach(text shown printed)
  string(REGEX REPLACE " +\n" "\n" ${text} "${${text}}")
endforeach()

# A line of three dots stands for any number of lines.
string(REGEX REPLACE "[][\\.*+?^$()|]" "\\\\\\0" pattern "\n${shown}")
string(REGEX REPLACE "\n *\\\\.\\\\.\\\\.\n" "\n.*" pattern "${pattern}")
if(NOT "\n${printed}" MATCHES "^${pattern}$")
  message(NOTICE "-- The page shows:\n${shown}-- The code prints:\n${printed}")
  message(FATAL_ERROR "${PLACE}: the blocks marked 'output' are not what the example prints.")
endif()
