#pragma once

/// \file
/// An index that is chosen at run time. knn/knn.hpp does not include it.

#include <knn/classify.hpp>
#include <knn/regress.hpp>
#include <knn/runtime/any_index.hpp>
#include <knn/runtime/index_settings.hpp>
#include <knn/runtime/kinds.hpp>
#include <knn/runtime/saved_tree.hpp>
