# Defines the target alfven_zoltan and sets ALFVEN_HAS_ZOLTAN. Zoltan is optional. It must have been
# built with the same MPI, so it is looked for only beside that, or under ZOLTAN_ROOT.
add_library(alfven_zoltan INTERFACE)

if(ALFVEN_MPI STREQUAL "system")
  list(TRANSFORM ALFVEN_MPI_RPATH APPEND "/.." OUTPUT_VARIABLE beside_mpi)
  find_path(ZOLTAN_INCLUDE zoltan.h PATHS ENV ZOLTAN_ROOT ${beside_mpi} PATH_SUFFIXES include NO_DEFAULT_PATH)
  find_library(ZOLTAN_LIBRARY zoltan PATHS ENV ZOLTAN_ROOT ${beside_mpi} PATH_SUFFIXES lib lib64 NO_DEFAULT_PATH)
  if(ZOLTAN_INCLUDE AND ZOLTAN_LIBRARY)
    set(ALFVEN_HAS_ZOLTAN ON)
    target_include_directories(alfven_zoltan SYSTEM INTERFACE ${ZOLTAN_INCLUDE})
    target_link_libraries(alfven_zoltan INTERFACE ${ZOLTAN_LIBRARY})
    cmake_path(GET ZOLTAN_LIBRARY PARENT_PATH zoltan_folder)
    list(APPEND ALFVEN_MPI_RPATH ${zoltan_folder})
  endif()
endif()
