# Builds and runs the C++ in the manual. A change to a page makes the next build extract it again.

# The pages show what the default back end prints where that is cpu.
if(WEFT_HAS_CUDA)
  return()
endif()

include(Extract.cmake)

# What a block may name after `needs=`, and the target that provides it. ../interop adds its libraries.
set(target_for_opencl weft::opencl)
set(target_for_mpi weft::mpi)
set(target_for_zlib weft_manual_zlib)
if(WEFT_HAS_ZLIB)
  add_library(weft_manual_zlib INTERFACE)  # weft::weft links the library itself
endif()

function(add_manual_program target source)
  add_executable(${target} "${CMAKE_CURRENT_BINARY_DIR}/${source}")
  target_link_libraries(${target} PRIVATE weft::weft weft_manual_settings)
endfunction()

# Linked after the usual settings, so that these flags come last.
add_library(weft_manual_flags INTERFACE)
target_compile_options(weft_manual_flags INTERFACE -O0 -UNDEBUG -Wno-unused-variable -Wno-unused-but-set-variable)
add_library(weft_manual_settings INTERFACE)
target_link_libraries(weft_manual_settings INTERFACE weft_own_settings weft_manual_flags)

add_manual_program(docs_examples examples.cpp)
add_custom_target(docs_pictures)

file(REMOVE_RECURSE "${CMAKE_CURRENT_BINARY_DIR}/files")
file(GLOB_RECURSE pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/*.md")
foreach(page "${PROJECT_SOURCE_DIR}/README.md" ${pages})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${page}")
  file(RELATIVE_PATH name "${PROJECT_SOURCE_DIR}" "${page}")
  string(REGEX REPLACE "^docs/|\\.md$" "" name "${name}")
  string(MAKE_C_IDENTIFIER "${name}" name)
  read_page("${page}" ${name})

  get_property(examples GLOBAL PROPERTY ${name}.examples)
  foreach(example IN LISTS examples)
    foreach(part place needs output picture processes program includes globals body)
      get_property(${part} GLOBAL PROPERTY ${example}.${part})
    endforeach()

    set(libraries "")
    set(missing OFF)
    foreach(need IN LISTS needs)
      if(NOT DEFINED target_for_${need})
        set_property(GLOBAL APPEND_STRING PROPERTY ${name}.complaints "${place}: there is no need '${need}'\n")
      endif()
      if(NOT TARGET "${target_for_${need}}")
        set(missing ON)
      endif()
      list(APPEND libraries ${target_for_${need}})
    endforeach()
    if(missing)
      add_test(NAME docs.${example} COMMAND "${CMAKE_COMMAND}" -E false)
      set_tests_properties(docs.${example} PROPERTIES DISABLED ON)
      continue()
    endif()

    if("${program}" STREQUAL "")
      set(target docs_examples)
      string(APPEND all_includes "${includes}")
      string(APPEND all_code "${globals}void ${example}() {\n${body}}\n")
      string(APPEND all_names "{\"${example}\", ${example}}, ")
    else()
      if(NOT "${globals}${body}" STREQUAL "")
        set_property(GLOBAL APPEND_STRING PROPERTY ${name}.complaints "${place}: a whole program is one block\n")
      endif()
      set(target docs_${example})
      file(CONFIGURE OUTPUT ${example}.cpp CONTENT "@program@" @ONLY)
      add_manual_program(${target} ${example}.cpp)
    endif()
    target_link_libraries(${target} PRIVATE ${libraries})

    if(picture)
      cmake_path(REPLACE_FILENAME page "${picture}" OUTPUT_VARIABLE picture)
    endif()
    file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/shown/${example}.txt" "${output}")
    set(launcher "")
    if(processes)
      weft_mpi_launcher(launcher ${processes})
      string(REPLACE ";" "$<SEMICOLON>" launcher "${launcher}")
    endif()
    set(run "-DLAUNCHER=${launcher}" "-DPROGRAM=$<TARGET_FILE:${target}>" -DEXAMPLE=${example} "-DPLACE=${place}"
            "-DPICTURE=${picture}" "-DFILES=${CMAKE_CURRENT_BINARY_DIR}/files/${name}"
            -P "${CMAKE_CURRENT_SOURCE_DIR}/Run.cmake")
    add_test(NAME docs.${example} COMMAND "${CMAKE_COMMAND}" ${run})
    if("mpi" IN_LIST needs)
      weft_set_up_mpi_test(docs.${example} 1 "")
    endif()
    if(picture)
      add_custom_command(TARGET docs_pictures POST_BUILD COMMAND "${CMAKE_COMMAND}" -DDRAW=ON ${run} VERBATIM)
      add_dependencies(docs_pictures ${target})
    endif()
  endforeach()

  # A page that breaks the convention gets a test that says how, and fails.
  get_property(complaints GLOBAL PROPERTY ${name}.complaints)
  if(complaints)
    add_test(NAME docs.${name} COMMAND "${CMAKE_COMMAND}" -E echo "${complaints}")
    set_tests_properties(docs.${name} PROPERTIES WILL_FAIL ON)
  endif()
endforeach()

configure_file(main.cpp.in examples.cpp @ONLY)
