# Writes the core's type stubs, against which mypy checks every call into it. That imports the core,
# which cannot be done here if it is built for another CPU or with the sanitizers.
if(ALFVEN_ARCH STREQUAL "native" AND NOT ALFVEN_SANITIZE)
  set(stubs ${PROJECT_BINARY_DIR}/stubs)
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/alfven)
  add_custom_command(
    TARGET _core POST_BUILD
    COMMAND ${Python_EXECUTABLE} -S ${CMAKE_CURRENT_LIST_DIR}/write_stubs.py ${NB_DIR}/stubgen.py
            ${PROJECT_BINARY_DIR}/lib ${stubs}/alfven)
  install(DIRECTORY ${stubs}/alfven/ DESTINATION alfven)
endif()
