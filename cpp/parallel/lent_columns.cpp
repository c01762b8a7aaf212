#include "parallel/lent_columns.hpp"

namespace alfven {

LentColumns::LentColumns(const Communicator& comm, int rows, int columns, Pack* own, Index block,
                         Index column_stride, bool overlap)
    : columns_(Extent::share(columns, comm.size(), comm.rank())),
      overlap_(overlap),
      blocks_(columns_.count),
      out_((columns + comm.size() - 1) / comm.size()),
      back_(out_.size()) {
  constexpr int out_tag = 1, back_tag = 2;
  const Extent my_rows = Extent::share(rows, comm.size(), comm.rank());
  const auto message = [&](Pack* first, int count) {
    return std::span(reinterpret_cast<double*>(first), count * block * lanes);
  };
  borrowed_ = Array<Pack>(Index{columns_.count} * (rows - my_rows.count) * block);
  Pack* unused = borrowed_.data();
  for (int peer = 0; peer < comm.size(); ++peer) {
    const Extent their_rows = Extent::share(rows, comm.size(), peer);
    const Extent their_columns = Extent::share(columns, comm.size(), peer);
    for (int round = 0; round < columns_.count; ++round) {
      Pack* first = own + (columns_.first + round) * column_stride;
      if (peer != comm.rank()) {
        first = std::exchange(unused, unused + their_rows.count * block);
        out_[round].add_receive(comm, peer, out_tag, message(first, their_rows.count));
        back_[round].add_send(comm, peer, back_tag, message(first, their_rows.count), "transpose");
      }
      for (int row = 0; row < their_rows.count; ++row)
        blocks_[round].push_back(first + row * block);
    }
    for (int round = 0; peer != comm.rank() && round < their_columns.count; ++round) {
      const auto lent = message(own + (their_columns.first + round) * column_stride, my_rows.count);
      out_[round].add_send(comm, peer, out_tag, lent, "transpose");
      back_[round].add_receive(comm, peer, back_tag, lent);
    }
  }
}

}  // namespace alfven
