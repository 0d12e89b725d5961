add_library(in_library STATIC ../main.cpp)
target_link_libraries(in_library PRIVATE starling::compiled)
