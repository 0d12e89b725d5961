# Each short example checks its own result, and so is a test too.
foreach(name IN ITEMS first custom_functor custom_recombination custom_space custom_updater ask_tell
                      per_worker_and_batch demo)
  starling_add_program(${name} ${name}.cpp)
  if(BUILD_TESTING AND NOT name STREQUAL demo)
    add_test(NAME example.${name} COMMAND ${name})
  endif()
endforeach()

starling_add_program(fit_nist nist/main.cpp)
starling_add_program(fit_stripe stripe/main.cpp)
