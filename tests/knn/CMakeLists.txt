# The property tests of back_end.cpp, once for each back end of the SIMD layer that can run here. 54 seeds put every
# shape of data to every pair of split policies.
set(seeds 54)

function(test_back_end name)
  add_executable(back_end_${name} back_end.cpp)
  target_link_libraries(back_end_${name} PRIVATE starling_warnings starling::knn)
  target_compile_options(back_end_${name} PRIVATE ${ARGN})
  add_test(NAME back_end.${name} COMMAND back_end_${name} ${name} ${seeds} 100000)
endfunction()

if(STARLING_LINT)
  test_back_end(avx512 -march=x86-64-v4)
  return()
endif()

test_back_end(portable -DSTARLING_SIMD_PORTABLE)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  test_back_end(neon)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  include(CheckCXXSourceRuns)
  test_back_end(sse2 -march=x86-64)
  check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"avx2\"); }" STARLING_RUNS_AVX2)
  if(STARLING_RUNS_AVX2)
    test_back_end(avx2 -march=x86-64-v3)
  endif()
  check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"avx512vl\"); }" STARLING_RUNS_AVX512)
  if(STARLING_RUNS_AVX512)
    test_back_end(avx512 -march=x86-64-v4 $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)
  endif()

  find_program(ARM_COMPILER aarch64-linux-gnu-g++)
  find_program(ARM_EMULATOR qemu-aarch64)
  if(STARLING_SANITIZED)
    return()
  elseif(ARM_COMPILER AND ARM_EMULATOR)
    # Eigen's folder is a system one for the warnings' sake. Boost's is the host's, and so comes last.
    add_custom_command(OUTPUT back_end_neon DEPENDS back_end.cpp DEPFILE back_end_neon.d VERBATIM COMMAND_EXPAND_LISTS
      COMMAND ${ARM_COMPILER} -std=c++20 -O1 -static -march=armv8-a+crc -Wall -Wextra -Werror -Wno-psabi
              -MD -MF back_end_neon.d -I${PROJECT_SOURCE_DIR}/include
              -isystem $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>
              -idirafter $<TARGET_PROPERTY:Boost::headers,INTERFACE_INCLUDE_DIRECTORIES>
              ${CMAKE_CURRENT_SOURCE_DIR}/back_end.cpp -o back_end_neon)
    add_custom_target(cross_compiled ALL DEPENDS back_end_neon)
    # Emulation is some 40 times slower, so the cases are smaller.
    add_test(NAME back_end.neon COMMAND ${ARM_EMULATOR} ${CMAKE_CURRENT_BINARY_DIR}/back_end_neon neon ${seeds} 600)
  else()
    message(WARNING "NEON is not tested: that needs aarch64-linux-gnu-g++ and qemu-aarch64")
  endif()
endif()
