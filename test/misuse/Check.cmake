# Builds TARGET in the folder BUILD, and looks for an error with each sentence that ends a line of SOURCE. With
# NOTHING_ELSE, there may be no other.
cmake_minimum_required(VERSION 3.22)

execute_process(COMMAND "${CMAKE_COMMAND}" --build "${BUILD}" --target ${TARGET}
                OUTPUT_VARIABLE printed ERROR_VARIABLE printed)

file(READ "${SOURCE}" source)
string(REGEX MATCHALL "  // [^\n]+" sentences "${source}")
list(TRANSFORM sentences REPLACE "^  // " "")
if(NOT sentences)
  message(FATAL_ERROR "${SOURCE} expects no error")
endif()
foreach(sentence IN LISTS sentences)
  if(NOT printed MATCHES "error: [^\n]*${sentence}")
    message(NOTICE "${printed}")
    message(FATAL_ERROR "No error says: ${sentence}")
  endif()
endforeach()

string(REGEX MATCHALL " error: " errors "${printed}")
list(LENGTH errors found)
list(LENGTH sentences expected)
if(NOTHING_ELSE AND NOT found EQUAL expected)
  message(NOTICE "${printed}")
  message(FATAL_ERROR "There are ${found} errors for ${expected} sentences")
endif()
