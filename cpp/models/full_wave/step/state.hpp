// All the patches of a rank, their names, and the halo that they share.
#pragma once

#include "models/full_wave/pattern.hpp"
#include "models/full_wave/simulation.hpp"
#include "models/full_wave/step/current.hpp"
#include "models/full_wave/step/layer.hpp"
#include "parallel/halo.hpp"

namespace alfven::full_wave {

template <class F>
struct State {
  using Real = typename F::Real;
  static constexpr unsigned field_bits = F::e_bits | F::h_bits << magnetic;
  static constexpr int imaginary = 6;  // a map's components follow the real ones

  Patch<Real> fields;
  Current<F> cold, hot;
  std::vector<Layer<F>> layers;
  std::vector<Patch<float>> maps;

  explicit State(const Setup& setup)
      : fields(setup.cells, field_bits, F::dimensions),
        cold(setup.plasma, setup.on_nodes),
        hot(setup.hot, setup.on_nodes) {
    for (const auto& [box, axis, on_nodes, between] : setup.layers) {
      layers.emplace_back(box, axis, on_nodes, between);
    }
    for (int map = 0; map < setup.maps; ++map) {
      maps.emplace_back(setup.mapped, field_bits | field_bits << imaginary, F::dimensions);
    }
  }

  // The patches that a step advances.
  std::vector<Patch<Real>*> evolving() {
    std::vector<Patch<Real>*> all{&fields, &cold.density, &hot.density};
    for (Layer<F>& layer : layers) all.push_back(&layer.memory);
    return all;
  }

  // Its fields are the `evolving` patches.
  Halo halo(const Communicator& comm, const Setup& setup) {
    std::vector<Storage> patches;
    for (const Patch<Real>* patch : evolving())
      patches.push_back(patch->storage(int(patches.size())));
    const Subdomain place =
        subdomain_of(F::dimensions, setup.depth, setup.cuts, setup.periodic, comm.rank());
    return {comm, halo_pattern(place, setup.owned, patches)};
  }

  std::map<std::string, View> views() {
    std::map<std::string, View> all;
    const auto add = [&]<class T>(const std::string& name, Patch<T>& patch, int c) {
      if (!patch.has(c)) return;
      const Point low = patch.cells().low;
      all[name] = {patch.data() + patch.offset(c, low[1], low[2]) + low[0],
                   std::is_same_v<T, float>,
                   patch.cells(),
                   {1, patch.stride(1), patch.stride(2)}};
    };
    const std::array<std::string, 6> names{"Ex", "Ey", "Ez", "Hx", "Hy", "Hz"};
    for (int c = 0; c < 6; ++c) {
      add(names[c], fields, c);
      for (std::size_t i = 0; i < layers.size(); ++i) {
        add("layer" + std::to_string(i) + "_" + names[c], layers[i].memory, c);
      }
      for (std::size_t i = 0; i < maps.size(); ++i) {
        add("map" + std::to_string(i) + "_real_" + names[c], maps[i], c);
        add("map" + std::to_string(i) + "_imag_" + names[c], maps[i], imaginary + c);
      }
    }
    for (Current<F>* current : {&cold, &hot}) {
      const std::string name = current == &cold ? "cold_" : "hot_";
      add(name + "w", current->medium, plasma_weight);
      add(name + "alpha", current->medium, damping);
      for (int c = 0; c < 3; ++c) {
        add(name + "J" + "xyz"[c], current->density, c);
        add(name + "beta" + "xyz"[c], current->medium, gyration + c);
      }
    }
    return all;
  }
};

}  // namespace alfven::full_wave
