#include <starling/version.hpp>

#include <iostream>

int main() {
    std::cout << starling::version << '\n';
    return 0;
}
