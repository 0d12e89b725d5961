#include "formats/input.hpp"

namespace starling::cli {

detail::mapped_file open_input(const std::string& name) {
    return detail::mapped_file(name);
}

} // namespace starling::cli
