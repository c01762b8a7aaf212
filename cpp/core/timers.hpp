// Wall time by phase, as the master thread spends it. An inner phase pauses the outer one.
#pragma once

#include <omp.h>

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/threads.hpp"

namespace alfven {

class Timers {
 public:
  explicit Timers(std::vector<std::string> phases)
      : names_(std::move(phases)), seconds_(names_.size()) {}

  class Scope {
   public:
    Scope(Timers& timers, int phase)
        : timers_(on_master_thread() ? &timers : nullptr),
          outer_(timers_ != nullptr ? timers_->enter(phase) : idle) {}
    ~Scope() {
      if (timers_ != nullptr) timers_->enter(outer_);
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Timers* timers_;
    int outer_;
  };

  template <class Work>
  void time(int phase, const Work& work) {
    const Scope scope(*this, phase);
    work();
  }

  // While it lives no time is counted: for diagnostics that share code with the step.
  class Paused {
   public:
    explicit Paused(Timers& timers) : timers_(timers) { timers_.paused_ = true; }
    ~Paused() { timers_.paused_ = false; }
    Paused(const Paused&) = delete;
    Paused& operator=(const Paused&) = delete;

   private:
    Timers& timers_;
  };

  std::map<std::string, double> seconds() const {
    std::map<std::string, double> by_name;
    for (std::size_t i = 0; i < names_.size(); ++i) by_name[names_[i]] = seconds_[i];
    return by_name;
  }

 private:
  static constexpr int idle = -1;

  int enter(int phase) {
    const double now = omp_get_wtime();
    if (current_ != idle && !paused_) seconds_[current_] += now - since_;
    since_ = now;
    return std::exchange(current_, phase);
  }

  std::vector<std::string> names_;
  std::vector<double> seconds_;
  int current_ = idle;
  double since_ = 0;
  bool paused_ = false;
};

}  // namespace alfven
