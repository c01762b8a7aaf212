#include "models/gyrokinetic/step/bracket.hpp"

#include <algorithm>

namespace alfven::gyrokinetic {
namespace {

// The line of -ky_0 is kept zero, and stands in for all ky beyond the grid.
constexpr int zero_line = 1;

}  // namespace

Bracket::Bracket(const Tube& tube)
    : tube_(tube),
      fields_(tube.electromagnetic ? 2 : 1),
      x_(tube.x_points),
      y_(tube.y_points),
      line_of_y_mode_(tube.y_points, zero_line) {
  for (int j = 0; j < tube.ky.total; ++j) {
    line_of_y_mode_[j] = 2 * j;
    if (j > 0) line_of_y_mode_[y_.size() - j] = 2 * j + 1;
  }
}

// Two lines, then the transforms' own space.
ComplexPack* Bracket::scratch() const {
  return thread_scratch<ComplexPack, Bracket>(Index{4} * std::max(x_.size(), y_.size()));
}

// Where the lowest kx of a row lies in the transform. The others follow, going round.
int Bracket::first_x_mode(int ky) const {
  const int size = x_.size(), lowest = -(tube_.nkx / 2);
  if (tube_.kx_moves[ky] == 0) return size + lowest;
  return static_cast<int>(((lowest - tube_.kx_moves[ky]) % size + size) % size);
}

template <class Mode>
void Bracket::to_x(const Mode& mode, int ky, Lines out) const {
  const int size = x_.size(), nkx = tube_.nkx;
  ComplexPack *plus = scratch(), *minus = plus + size, *work = minus + size;
  const double ky_value = tube_.ky_values[ky], offset = tube_.kx_offsets[ky];
  const double* kx_values = tube_.kx_values.data();
  int i = 0, place = first_x_mode(ky);
  const auto put = [&](const ComplexPack& at_plus, const ComplexPack& at_minus) {
    store(plus[place], at_plus);
    store(minus[place == 0 ? 0 : size - place], at_minus);
    place = place + 1 == size ? 0 : place + 1;
  };
  for (; i < nkx; ++i) {
    const ComplexPack value = mode(i);
    const ComplexPack d_dx = (kx_values[i] + offset) * times_i(value);
    put(d_dx - ky_value * value, conj(d_dx + ky_value * value));
  }
  for (; i < size; ++i) put(ComplexPack{}, ComplexPack{});

  const auto transform = [&](const ComplexPack* in, ComplexPack* line) {
    x_.transform<1>([in](int i) { return in[i]; },
                    [line](int x, const ComplexPack& value) { line[x] = value; }, work);
  };
  transform(plus, out[0]);
  if (tube_.ky.first + ky > 0) {
    transform(minus, out[1]);
  } else {
    std::fill_n(out[zero_line], size, ComplexPack{});
  }
}

void Bracket::potentials_to_x(const State& state, const Group& group, int ky, Lines out) const {
  const Index modes = tube_.modes(), first = Index{ky} * tube_.nkx;
  const Potentials* fields = state.fields + tube_.stored_z(group.z) * modes + first;
  const double* j0 = &tube_.j0[tube_.stored(group.plane(0)) * modes + first];
  const double thermal_speed = tube_.species[group.species].thermal_speed;
  // The lanes hold psi of each plane, each followed by v_s J0 A if there is one.
  Pack holds_phi{}, holds_a{};
  std::array<Index, lanes> plane_of{};
  for (int lane = 0; lane < group.count * fields_; ++lane) {
    plane_of[lane] = lane / fields_ * modes;
    holds_phi[lane] = lane % fields_ == 0 ? 1 : 0;
    holds_a[lane] = lane % fields_ == 1 ? thermal_speed : 0;
  }
  const auto mode = [&](int kx) {
    Pack gyro_average{};
    unrolled<lanes>([&](int lane) { gyro_average[lane] = j0[plane_of[lane] + kx]; });
    ComplexPack felt = gyro_average * (holds_phi * fields[kx].phi + holds_a * fields[kx].a);
    if (tube_.compressible) {
      const double* w = &tube_.w[j0 + kx - tube_.j0.data()];
      unrolled<lanes>([&](int lane) { gyro_average[lane] = w[plane_of[lane]]; });
      felt += (holds_phi * gyro_average) * state.b[fields + kx - state.fields];
    }
    return felt;
  };
  to_x(mode, ky, out);
}

void Bracket::h_to_x(const ComplexPack* plane, int pack, int ky, Lines out) const {
  const Index packs = tube_.packs();
  const ComplexPack* first = plane + Index{ky} * tube_.nkx * packs + pack;
  const auto mode = [&](int kx) {
    prefetch(first[kx * packs], tube_.nkx * packs);  // the next ky
    return first[kx * packs];
  };
  to_x(mode, ky, out);
}

double Bracket::gradients(Lines in, Complex* out) const {
  const int size = y_.size();
  ComplexPack* line = scratch();
  y_.transform<1>([in, lines = line_of_y_mode_.data()](int i) { return *in[lines[i]]; },
                  [line](int y, const ComplexPack& value) { line[y] = value; }, line + size);

  // The fastest particles have |v| = v_max, and add the A lane to the phi lane before it.
  const double a_weight = fields_ == 2 ? tube_.v_max : 0;
  const auto speed = [&](Pack slope) {
    return abs(slope) + a_weight * window<1>(abs(slope), Pack{});
  };
  Pack x_speed{}, y_speed{};
  for (int y = 0; y < size; ++y) {
    const ComplexPack gradient = line[y];
    x_speed = max(x_speed, speed(gradient.im));
    y_speed = max(y_speed, speed(gradient.re));
    unrolled<lanes>(
        [&](int lane) { out[lane * size + y] = {gradient.re[lane], gradient.im[lane]}; });
  }
  const Pack cells = max(x_speed / tube_.dx, y_speed / tube_.dy);
  double fastest = 0;
  for (int lane = 0; lane < lanes; lane += fields_) fastest = std::max(fastest, cells[lane]);
  return fastest;
}

template <bool Electromagnetic>
void Bracket::multiply_with(Lines in, const Complex* gradients, Pack v, Lines out) const {
  const int size = y_.size();
  ComplexPack *product = scratch(), *work = product + size;
  // The first x goes into the real parts of `product`, the second into the imaginary ones.
  for (int x = 0; x < 2; ++x) {
    const Complex *of_phi = gradients + x * gradients_per_x(), *of_a = of_phi + size;
    const auto store = [=, part = x == 0 ? &ComplexPack::re : &ComplexPack::im](
                           int y, const ComplexPack& of_h) {
      if constexpr (Electromagnetic) {
        const ComplexPack of_x = of_phi[y] - v * of_a[y];
        product[y].*part = of_x.im * of_h.re - of_x.re * of_h.im;
      } else {
        product[y].*part = of_phi[y].im * of_h.re - of_phi[y].re * of_h.im;
      }
    };
    y_.transform<1>([in, x, lines = line_of_y_mode_.data()](int i) { return in[lines[i]][x]; },
                    store, work);
  }
  y_.transform<-1>([product](int y) { return product[y]; },
                   [product](int i, const ComplexPack& value) { product[i] = value; }, work);
  for (int j = 0, end = tube_.ky.total; j < end; ++j) {
    const ComplexPack plus = product[j], minus = conj(product[j == 0 ? 0 : size - j]);
    out[j][0] = plus + minus;
    out[j][1] = times_i(minus - plus);
  }
}

void Bracket::multiply(Lines in, const Complex* gradients, int plane, Pack v, Lines out) const {
  gradients += Index{plane} * fields_ * y_.size();
  fields_ == 2 ? multiply_with<true>(in, gradients, v, out)
               : multiply_with<false>(in, gradients, v, out);
}

void Bracket::to_kx(const ComplexPack* line, int ky, int pack, ComplexPack* plane) const {
  const int size = x_.size(), half = tube_.nkx / 2;
  ComplexPack* spectrum = scratch();
  x_.transform<-1>([line](int x) { return line[x]; },
                   [spectrum](int i, const ComplexPack& value) { spectrum[i] = value; },
                   spectrum + size);
  if (tube_.ky.first + ky == 0) {
    // Exactly Hermitian, which the linear terms then preserve.
    spectrum[0] = ComplexPack{};
    for (int i = 1; i <= half; ++i) spectrum[size - i] = conj(spectrum[i]);
  }
  const double norm = 0.5 / size / y_.size();  // `multiply` leaves a factor 2
  const Index packs = tube_.packs();
  ComplexPack* row = plane + Index{ky} * tube_.nkx * packs + pack;
  for (int i = 0, nkx = tube_.nkx, place = first_x_mode(ky); i < nkx; ++i, ++place) {
    row[i * packs] = norm * spectrum[place < size ? place : place - size];
  }
}

Lines Bracket::own_lines() const {
  const Index stride = x_.size() + 1;  // odd, so that a line in y does not fall in one cache set
  return {thread_scratch<ComplexPack, Lines>(2 * stride * tube_.ky.total), stride};
}

Complex* Bracket::own_gradients() const {
  return thread_scratch<Complex, Bracket>(x_.size() * gradients_per_x());
}

double Bracket::prepare(const State& state, const Group& group) const {
  const Lines lines = own_lines();
  for (int ky = 0; ky < tube_.ky.total; ++ky) {
    potentials_to_x(state, group, ky, {lines[Index{2} * ky], lines.stride});
  }
  Complex* out = own_gradients();
  double fastest = 0;
  for (int x = 0; x < x_.size(); ++x) {
    fastest = std::max(fastest, gradients(lines.from_x(x), out + x * gradients_per_x()));
  }
  return fastest;
}

void Bracket::evaluate(const State& state, const Group& group, int plane, ComplexPack* term) const {
  const ComplexPack* h = state.h + tube_.stored(group.plane(plane)) * tube_.plane_size();
  const Complex* potentials = own_gradients();
  const Lines lines = own_lines(), returned{lines.data, 2 * lines.stride};
  for (int pack = 0; pack < tube_.packs(); ++pack) {
    for (int ky = 0; ky < tube_.ky.total; ++ky) h_to_x(h, pack, ky, {returned[ky], lines.stride});
    for (int x = 0; x < x_.size(); x += 2) {
      multiply(lines.from_x(x), potentials + x * gradients_per_x(), plane,
               state.coefficients.velocities()[pack].v, returned.from_x(x));
    }
    for (int ky = 0; ky < tube_.ky.total; ++ky) to_kx(returned[ky], ky, pack, term);
  }
}

}  // namespace alfven::gyrokinetic
