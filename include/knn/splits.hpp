#pragma once

#include <knn/splits/cell.hpp>
#include <knn/splits/cell_mean.hpp>
#include <knn/splits/cell_midpoint.hpp>
#include <knn/splits/largest_range.hpp>
#include <knn/splits/largest_variance.hpp>
#include <knn/splits/sampled_median.hpp>
