# Sets ALFVEN_CPU_FLAGS for ALFVEN_ARCH, and ALFVEN_INSTRUCTION_SETS to the x86 extensions that
# those flags let the compiler use, so that a CPU without them gets a message and not SIGILL.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(ALFVEN_CPU_FLAGS -march=${ALFVEN_ARCH})
else()
  set(ALFVEN_CPU_FLAGS -mcpu=${ALFVEN_ARCH})
endif()

execute_process(
  COMMAND ${CMAKE_CXX_COMPILER} ${ALFVEN_CPU_FLAGS} -dM -E -x c++ /dev/null
  OUTPUT_VARIABLE macros ERROR_VARIABLE complaint RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "The compiler does not know ALFVEN_ARCH=${ALFVEN_ARCH}:\n${complaint}")
endif()

set(ALFVEN_INSTRUCTION_SETS "")
foreach(name sse3 ssse3 sse4.1 sse4.2 sse4a popcnt avx avx2 fma fma4 bmi bmi2 gfni avx512f avx512vl
             avx512bw avx512dq avx512cd avx512vbmi avx512vbmi2 avx512vnni avx512vpopcntdq)
  string(MAKE_C_IDENTIFIER ${name} macro)
  string(TOUPPER ${macro} macro)
  if(macros MATCHES "#define __${macro}__ ")
    string(APPEND ALFVEN_INSTRUCTION_SETS " X(\"${name}\")")
  endif()
endforeach()
