# Compiles SOURCE with its mistakes. Each must give one error, with the sentence that follows "// says:" above it.

execute_process(COMMAND ${COMPILE} -DMISTAKES ${SOURCE} ERROR_VARIABLE said)

file(STRINGS ${SOURCE} sentences REGEX "// says: ")
list(TRANSFORM sentences REPLACE ".*// says: " "")
foreach(sentence IN LISTS sentences)
  if(NOT said MATCHES "error: static assertion failed[^\n]*${sentence}")
    message(FATAL_ERROR "${said}\nNo error says: ${sentence}")
  endif()
endforeach()

string(REGEX MATCHALL " error: " errors "${said}")
list(LENGTH errors given)
list(LENGTH sentences wanted)
if(NOT given EQUAL wanted)
  message(FATAL_ERROR "${said}\n${wanted} mistakes gave ${given} errors")
endif()
