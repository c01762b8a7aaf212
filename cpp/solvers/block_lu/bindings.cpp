#include "core/python.hpp"
#include "solvers/block_lu/factors.hpp"

namespace alfven::block_lu {

void bind(nb::module_& m) {
  using Numbers = nb::ndarray<double, nb::c_contig>;
  const nb::call_guard<nb::gil_scoped_release> released;
  nb::class_<Fill>(m, "Fill").def(
      nb::init<const std::vector<int>&, const std::vector<int>&, const std::vector<int>&>());
  nb::class_<Factors>(m, "Factors")
      .def(nb::init<std::shared_ptr<const Fill>, int>())
      .def(
          "factorise",
          [](Factors& self, const Numbers& blocks) {
            const Index size = Index{self.fields()} * self.fields();
            const auto all = sized(blocks, size * std::ssize(self.fill().entries));
            return self.factorise([&](int k, double* block) {
              for (int i = 0; i < size; ++i) block[i] += all[k * size + i];
            });
          },
          released)
      .def(
          "solve",
          [](const Factors& self, const Numbers& source, const Numbers& solution) {
            const Index size = Index{self.fields()} * self.fill().size();
            self.solve(sized(source, size), sized(solution, size));
          },
          released);
}

}  // namespace alfven::block_lu
