// The scrape-off layer's model problem, with bilinear elements, for benchmarks/poisson.py.
// Usage: poisson_peers pfmg|boomeramg CELLS. Runs CG to 1e-8 from zero on one core, and prints the
// seconds of set-up and of the solve, the iterations, and the potential at (2, 3.5).
// Assembling the matrix is not timed.
#include <HYPRE_struct_ls.h>
#include <petscksp.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <string>
#include <vector>

namespace {

constexpr double tolerance = 1e-8, pi = std::numbers::pi;

struct Row {
  std::array<double, 9> entries{};  // (dy + 1) * 3 + dx + 1
  double right_side = 0;
};

struct Problem {
  int n;

  double epsilon(int i, int j) const {
    const double x = (i + 0.5) * 4 / n, y = (j + 0.5) * 4 / n;
    if (std::abs(x - 2) < 1.5 && std::abs(y - 2) < 1.5) return 0;
    return std::pow(10, 0.5 + 0.5 * std::sin(pi * x) * std::cos(1.5 * pi * y));
  }
  bool conductor(int i, int j) const {
    return 8 * i >= 3 * n && 8 * i <= 5 * n && 64 * j >= 3 * n && 64 * j <= 5 * n;
  }
  bool unknown(int i, int j) const {
    const bool hole = 8 * i > n && 8 * i < 7 * n && 8 * j > n && 8 * j < 7 * n;
    return i > 0 && i < n && j > 0 && j < n && !hole && !conductor(i, j);
  }

  // Other nodes than unknowns get a row of the identity.
  Row row(int i, int j) const {
    Row row;
    if (!unknown(i, j)) return {{0, 0, 0, 0, 1}};
    const double h = 4.0 / n, source = 50 * (1 + std::cos(pi * i * h / 2) * std::sin(pi * j * h));
    const auto couple = [&](int dx, int dy, double coupling) {
      row.entries[4] += coupling;
      if (unknown(i + dx, j + dy)) row.entries[4 + 3 * dy + dx] -= coupling;
      if (conductor(i + dx, j + dy)) row.right_side += coupling;
    };
    for (const int dy : {-1, 1}) {
      for (const int dx : {-1, 1}) {
        const double cell = epsilon(i + (dx - 1) / 2, j + (dy - 1) / 2);
        couple(dx, 0, cell / 6);
        couple(0, dy, cell / 6);
        couple(dx, dy, cell / 3);
        if (cell > 0) row.right_side += source * h * h / 4;
      }
    }
    return row;
  }
};

template <class Work>
double seconds(const Work& work) {
  const double start = MPI_Wtime();
  work();
  return MPI_Wtime() - start;
}

// hypre's Struct interface on four boxes round the hole, with symmetric storage.
void pfmg(const Problem& problem) {
  const int n = problem.n, low = n / 8, high = 7 * n / 8;
  std::array<std::array<int, 4>, 4> boxes{{{1, 1, n - 1, low},
                                           {1, low + 1, low, high - 1},
                                           {high, low + 1, n - 1, high - 1},
                                           {1, high, n - 1, n - 1}}};
  HYPRE_StructGrid grid;
  HYPRE_StructGridCreate(MPI_COMM_WORLD, 2, &grid);
  for (auto& box : boxes) HYPRE_StructGridSetExtents(grid, &box[0], &box[2]);
  HYPRE_StructGridAssemble(grid);
  std::array<int, 5> entries{0, 1, 2, 3, 4};
  HYPRE_StructStencil stencil;
  HYPRE_StructStencilCreate(2, entries.size(), &stencil);
  for (const int k : entries) {
    std::array offset{k % 3 - 1, k / 3 - 1};
    HYPRE_StructStencilSetElement(stencil, k, offset.data());
  }
  HYPRE_StructMatrix matrix;
  HYPRE_StructMatrixCreate(MPI_COMM_WORLD, grid, stencil, &matrix);
  HYPRE_StructMatrixSetSymmetric(matrix, 1);
  HYPRE_StructMatrixInitialize(matrix);
  HYPRE_StructVector b, x;
  for (HYPRE_StructVector* vector : {&b, &x}) {
    HYPRE_StructVectorCreate(MPI_COMM_WORLD, grid, vector);
    HYPRE_StructVectorInitialize(*vector);
  }
  for (auto& box : boxes) {
    std::vector<double> values, right_side;
    for (int j = box[1]; j <= box[3]; ++j) {
      for (int i = box[0]; i <= box[2]; ++i) {
        const Row row = problem.row(i, j);
        values.insert(values.end(), row.entries.begin(), row.entries.begin() + entries.size());
        right_side.push_back(row.right_side);
      }
    }
    HYPRE_StructMatrixSetBoxValues(matrix, &box[0], &box[2], entries.size(), entries.data(),
                                   values.data());
    HYPRE_StructVectorSetBoxValues(b, &box[0], &box[2], right_side.data());
  }
  HYPRE_StructMatrixAssemble(matrix);
  for (HYPRE_StructVector vector : {b, x}) HYPRE_StructVectorAssemble(vector);

  HYPRE_StructSolver cg, cycle;
  HYPRE_StructPCGCreate(MPI_COMM_WORLD, &cg);
  HYPRE_StructPCGSetTol(cg, tolerance);
  HYPRE_StructPCGSetTwoNorm(cg, 1);
  HYPRE_StructPFMGCreate(MPI_COMM_WORLD, &cycle);
  HYPRE_StructPFMGSetMaxIter(cycle, 1);
  HYPRE_StructPFMGSetTol(cycle, 0);
  HYPRE_StructPFMGSetZeroGuess(cycle);
  HYPRE_StructPFMGSetSkipRelax(cycle, 0);  // 10 iterations rather than 13, in less time
  HYPRE_StructPCGSetPrecond(cg, HYPRE_StructPFMGSolve, HYPRE_StructPFMGSetup, cycle);
  const double set_up = seconds([&] { HYPRE_StructPCGSetup(cg, matrix, b, x); });
  const double solve = seconds([&] { HYPRE_StructPCGSolve(cg, matrix, b, x); });
  int iterations = 0;
  HYPRE_StructPCGGetNumIterations(cg, &iterations);
  std::array place{n / 2, high};
  double probe = 0;
  HYPRE_StructVectorGetValues(x, place.data(), &probe);
  std::printf("%g %g %d %.9g\n", set_up, solve, iterations, probe);
}

// Through PETSc, with its defaults.
void boomeramg(const Problem& problem) {
  const int n = problem.n;
  std::vector<PetscInt> numbers;
  PetscInt unknowns = 0;
  for (int k = 0; k < (n + 1) * (n + 1); ++k) {
    numbers.push_back(problem.unknown(k % (n + 1), k / (n + 1)) ? unknowns++ : -1);
  }
  Mat matrix;
  Vec b, x;
  MatCreateSeqAIJ(PETSC_COMM_SELF, unknowns, unknowns, 9, nullptr, &matrix);
  MatCreateVecs(matrix, &x, &b);
  for (int k = 0; k < (n + 1) * (n + 1); ++k) {
    if (numbers[k] < 0) continue;
    const Row row = problem.row(k % (n + 1), k / (n + 1));
    std::array<PetscInt, 9> columns{};
    for (int e = 0; e < 9; ++e) columns[e] = numbers[k + (e / 3 - 1) * (n + 1) + e % 3 - 1];
    MatSetValues(matrix, 1, &numbers[k], 9, columns.data(), row.entries.data(), INSERT_VALUES);
    VecSetValue(b, numbers[k], row.right_side, INSERT_VALUES);
  }
  MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY);
  MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY);

  KSP cg;
  PC cycle;
  KSPCreate(PETSC_COMM_SELF, &cg);
  KSPSetOperators(cg, matrix, matrix);
  KSPSetType(cg, KSPCG);
  KSPSetNormType(cg, KSP_NORM_UNPRECONDITIONED);
  KSPSetTolerances(cg, tolerance, 0, PETSC_DEFAULT, 100);
  KSPGetPC(cg, &cycle);
  PCSetType(cycle, PCHYPRE);
  PCHYPRESetType(cycle, "boomeramg");
  const double set_up = seconds([&] { KSPSetUp(cg); });
  const double solve = seconds([&] { KSPSolve(cg, b, x); });
  PetscInt iterations = 0;
  KSPGetIterationNumber(cg, &iterations);
  double probe = 0;
  VecGetValues(x, 1, &numbers[7 * n / 8 * (n + 1) + n / 2], &probe);
  std::printf("%g %g %d %.9g\n", set_up, solve, static_cast<int>(iterations), probe);
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return 2;
  PetscInitializeNoArguments();
  HYPRE_Initialize();
  (std::string(arguments[1]) == "pfmg" ? pfmg : boomeramg)({std::stoi(arguments[2])});
  return PetscFinalize();
}
