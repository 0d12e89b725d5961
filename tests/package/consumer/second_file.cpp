// With every header in two files, a definition that is not inline fails to link.
#include <starling/starling.hpp>
