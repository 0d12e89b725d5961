#pragma once

#include <knn/splits/cell.hpp>
#include <knn/splits/largest_range.hpp>
#include <knn/splits/largest_variance.hpp>
#include <knn/splits/mean.hpp>
#include <knn/splits/midpoint.hpp>
#include <knn/splits/sampled_median.hpp>
