# Compiles SOURCE with its mistakes. Each must give one short error, with the sentence that follows "// says:" above it.
# A sentence after "// with MPI says:" counts only if COMPILE defines STARLING_TEST_MPI.

set(max_lines 20) # of messages from one error to the next, without quoted source and lists of includes

execute_process(COMMAND ${COMPILE} -DMISTAKES ${SOURCE} ERROR_VARIABLE said)

set(marker "// says: ")
if(COMPILE MATCHES STARLING_TEST_MPI)
  set(marker "// (with MPI )?says: ")
endif()
file(STRINGS ${SOURCE} sentences REGEX "${marker}")
list(TRANSFORM sentences REPLACE ".* says: " "")

# Semicolons and brackets mean something in a list.
string(REGEX REPLACE "[][;]" " " lines "${said}")
string(REPLACE "\n" ";" lines "${lines}")
set(errors "")
set(since_error 0)
foreach(line IN LISTS lines)
  if(line MATCHES "^ *[0-9]* \\||^(In file included| +) from ")
    continue()
  endif()
  math(EXPR since_error "${since_error} + 1")
  if(line MATCHES " error: ")
    list(APPEND errors "${line}")
    set(since_error 0)
  elseif(since_error GREATER max_lines)
    message(FATAL_ERROR "${said}\nAn error takes more than ${max_lines} lines, near: ${line}")
  endif()
endforeach()

# An error answers for one mistake only.
foreach(sentence IN LISTS sentences)
  set(matching "${errors}")
  list(FILTER matching INCLUDE REGEX "error: static assertion failed.*${sentence}")
  if(NOT matching)
    message(FATAL_ERROR "${said}\nToo few errors say: ${sentence}")
  endif()
  list(GET matching 0 error)
  list(FIND errors "${error}" place)
  list(REMOVE_AT errors ${place})
endforeach()

if(errors)
  list(JOIN errors "\n" errors)
  message(FATAL_ERROR "${said}\nThese errors were not asked for:\n${errors}")
endif()
