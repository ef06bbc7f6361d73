// Means, alignments and random rotations by Eigen. Sums are in binary64, as Lusine's are.
#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>
#include <Eigen/SVD>

using Quaternion = Eigen::Quaternion<REAL>;
template <int size> using Item = Eigen::Map<const Eigen::Matrix<REAL, size, 1>>;
template <int size> using Square = Eigen::Matrix<double, size, size>;

// The sum of the outer products of pairs.
template <int size> static Square<size> moments(size_t count, const REAL *a, const REAL *b) {
  auto sum_over = [=](size_t begin, size_t end) {
    Square<size> sum = Square<size>::Zero();
    for (size_t i = begin; i < end; i++) {
      sum.noalias() += Item<size>(a + size * i).template cast<double>() *
                       Item<size>(b + size * i).template cast<double>().transpose();
    }
    return sum;
  };
  const size_t chunk = 65536;
  if (count <= chunk) {
    return sum_over(0, count);
  }
  Square<size> total = Square<size>::Zero();
#pragma omp parallel for
  for (size_t begin = 0; begin < count; begin += chunk) {
    Square<size> sum = sum_over(begin, std::min(begin + chunk, count));
#pragma omp critical
    total += sum;
  }
  return total;
}

extern "C" {

void peer_mean(size_t count, const REAL *q, REAL *out) {
  Eigen::SelfAdjointEigenSolver<Square<4>> solver(moments<4>(count, q, q));
  Eigen::Map<Quaternion>(out).coeffs() = solver.eigenvectors().col(3).cast<REAL>();
}

void peer_align(size_t count, const REAL *a, const REAL *b, REAL *out) {
  Eigen::JacobiSVD<Square<3>> svd(moments<3>(count, a, b),
                                  Eigen::ComputeFullU | Eigen::ComputeFullV);
  Square<3> u = svd.matrixU();
  u.col(2) *= u.determinant() * svd.matrixV().determinant();
  Eigen::Quaterniond best(u * svd.matrixV().transpose());
  Eigen::Map<Quaternion>(out).coeffs() = best.coeffs().cast<REAL>();
}

// It draws from rand(), whose lock makes more threads slower.
void peer_random(size_t count, REAL *out) {
  for (size_t i = 0; i < count; i++) {
    Eigen::Map<Quaternion>(out + 4 * i) = Quaternion::UnitRandom();
  }
}
}
