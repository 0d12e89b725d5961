// Registers one LiDAR scan to another by point-to-plane ICP (iterative closest point), from the identity. It prints the
// 4 x 4 pose that maps the next scan onto the first. Lengths are in metres.
//
//     register_scans first.ply next.ply

#include "../arguments.hpp"
#include "scan_file.hpp"

#include <knn/knn.hpp>

#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>

#include <iomanip>
#include <iostream>
#include <stdexcept>

namespace {

using cloud = starling::row_matrix<float>;
using cloud_tree = starling::knn::kd_tree<float, 3>;
using motion = Eigen::Vector<double, 6>; // a rotation vector, then a translation

constexpr int patch_size = 20;     // the neighbours that a plane is fitted to
constexpr float max_distance = 1;  // points farther apart are no pair
constexpr double noise = 0.1;      // a pair this far from its plane counts half
constexpr double tolerance = 1e-4; // of a step, in radians and metres
constexpr int max_steps = 100;

/// At each point, the direction in which its neighbours spread least.
cloud estimate_normals(const cloud& points, const cloud_tree& tree) {
    const auto found = tree.nearest_others(patch_size);
    cloud normals(points.rows(), 3);
    for (Eigen::Index i = 0; i < points.rows(); ++i) {
        Eigen::Matrix<float, patch_size, 3> patch = points(found.indices.row(i), Eigen::seqN(0, 3));
        patch.rowwise() -= patch.colwise().mean().eval();
        const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3f> spread(patch.transpose() * patch);
        normals.row(i) = spread.eigenvectors().col(0);
    }
    return normals;
}

/// One Gauss-Newton step. Each moved point p is paired with its nearest point q, whose normal is n. A small rotation w
/// and translation t change their residual n . (p - q) by (p x n) . w + n . t. Cauchy's weights discount wrong pairs.
motion best_step(const cloud& moved, const cloud& points, const cloud& normals, const cloud_tree& tree) {
    const auto found = tree.nearest(moved, 1);
    Eigen::Matrix<double, 6, 6> hessian = Eigen::Matrix<double, 6, 6>::Zero();
    motion gradient = motion::Zero();
    for (Eigen::Index i = 0; i < moved.rows(); ++i) {
        if (found.distances(i, 0) > max_distance) continue;
        const Eigen::Vector3d p = moved.row(i).cast<double>();
        const Eigen::Vector3d q = points.row(found.indices(i, 0)).cast<double>();
        const Eigen::Vector3d n = normals.row(found.indices(i, 0)).cast<double>();
        const double residual = n.dot(p - q);
        const double weight = 1 / (1 + residual * residual / (noise * noise));
        const motion slope = (motion() << p.cross(n), n).finished();
        hessian += weight * slope * slope.transpose();
        gradient += weight * residual * slope;
    }
    const auto factors = hessian.ldlt();
    if (factors.vectorD().minCoeff() <= 1e-9 * factors.vectorD().maxCoeff())
        throw std::runtime_error("the scans do not fix a pose: they overlap too little, or the scene is flat");
    return factors.solve(-gradient);
}

Eigen::Isometry3d align(const cloud& first, const cloud& next) {
    const cloud_tree tree(first);
    const cloud normals = estimate_normals(first, tree);
    Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
    for (int steps = 0; steps < max_steps; ++steps) {
        const cloud moved = (pose.cast<float>() * next.leftCols<3>().transpose()).transpose();
        const motion step = best_step(moved, first, normals, tree);
        const Eigen::Vector3d turn = step.head<3>();
        pose.prerotate(Eigen::AngleAxisd(turn.norm(), turn.normalized())).pretranslate(step.tail<3>());
        if (step.norm() < tolerance) return pose;
    }
    throw std::runtime_error("the pose does not settle; the scans may lie too far apart");
}

bool print_pose(const examples::arguments& arguments) {
    const cloud first = icp::read_scan(arguments.text(0));
    const cloud next = icp::read_scan(arguments.text(1));
    if (first.rows() <= patch_size) throw std::runtime_error(arguments.text(0) + ": it has too few points for normals");
    std::cout << std::fixed << std::setprecision(6) << align(first, next).matrix() << '\n';
    return true;
}

} // namespace

int main(int argc, char** argv) {
    return examples::arguments(argc, argv).run("register_scans FIRST.ply NEXT.ply", 2, 2, print_pose);
}
