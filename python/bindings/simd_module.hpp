#pragma once

#include "gil.hpp"

// The parts of the module that is built once for each instruction set.
namespace starling::python {

void bind_neighbors(nb::module_& scope);
void bind_classifier(nb::module_& scope);

} // namespace starling::python
