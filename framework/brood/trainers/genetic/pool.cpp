#include "brood/trainers/genetic/pool.hpp"

#include <algorithm>
#include <bit>
#include <memory>

#include "brood/core/error.hpp"
#include "brood/core/memory_hints.hpp"
#include "brood/core/vectors.hpp"

namespace brood {

Pool::Pool(std::size_t members, std::size_t children, RowShape shape)
    : members_(members),
      shape_(shape),
      stride_(shape.is_lazy ? std::bit_ceil(shape.state + shape.cases)
                            : round_up_to_line(shape.genes + shape.state + shape.cases)) {
  const std::size_t places = members + children;

  memory_.reset(LineAllocator<float>().allocate(places * stride_));
  prefer_huge_pages(memory_.get(), places * stride_ * sizeof(float));
  if (shape.is_lazy)
    lazy_ = std::make_unique<LazyGenes>(memory_.get(), stride_, places, shape.genes);
  for (std::size_t place = 0; place < places; ++place)
    rows_.push_back(memory_.get() + place * stride_);
  spare_rows_.resize(places);
  losses_.resize(places);
  spare_losses_.resize(places);
  rounded_losses_.resize(places);
  ages_.resize(places);
  spare_ages_.resize(places);
  order_.resize(members);
  kept_.resize(places);
}

PopulationStorage Pool::storage(std::size_t first, std::size_t count) const {
  return {.rows = std::span(rows_).subspan(first, count),
          .exact_losses = std::span(losses_).subspan(first, count),
          .losses = std::span(rounded_losses_).subspan(first, count),
          .ages = std::span(ages_).subspan(first, count),
          .genes = shape_.genes,
          .cases_offset = state_offset() + shape_.state,
          .cases = shape_.cases,
          .source = lazy_.get()};
}

void Pool::describe(std::size_t first_place, const LowRankChildren& children) {
  for (Index child = 0; child < children.size(); ++child)
    lazy_->describe(rows_[first_place + child], {&children, child});
}

void Pool::write_out_others(const LowRankChildren& children) {
  for (std::size_t place = 0; place < members_; ++place)
    if (const auto* own = description(place).children; own != nullptr && own != &children)
      genes(place);
}

void Pool::arrange(std::span<const Index> order) {
  const auto move = [order](auto& values, auto& spare) {
    for (std::size_t i = 0; i < order.size(); ++i) spare[i] = values[order[i]];
    std::copy_n(spare.begin(), order.size(), values.begin());
  };
  move(rows_, spare_rows_);
  move(losses_, spare_losses_);
  move(ages_, spare_ages_);
  std::copy_n(losses_.begin(), order.size(), rounded_losses_.begin());
}

/// Children get the free rows in address order, so that each thread writes near where it last did.
void Pool::free_other_rows() {
  std::ranges::fill(kept_, 0);
  const std::size_t stride = stride_;
  float* row = memory_.get();
  for (const float* member : std::span(rows_).first(members_))
    kept_[static_cast<std::size_t>(member - row) / stride] = 1;
  auto is_kept = kept_.begin();
  for (auto child = rows_.begin() + members_; child != rows_.end(); row += stride) {
    *child = row;
    child += 1 - *is_kept++;
  }
}

void Pool::prefetch(std::size_t place) const {
  constexpr std::size_t most = 4096;  // further on, the processor does this by itself
  prefetch_for_writing(rows_[place],
                       round_up_to_line(std::min(most, state_offset())) / line_floats);
}

void Pool::reset_ages() { std::ranges::fill(ages_, 0); }

std::span<const Index> Pool::sort_members(std::size_t count) {
  const std::span order(order_.data(), count);
  rank_losses(std::span(losses_).first(count), order);
  arrange(order);
  return order;
}

bool Pool::keep(std::span<const Index> places, std::span<const Index> ranking) {
  std::ranges::fill(kept_, 0);
  for (const Index place : places) {
    if (place >= kept_.size() || kept_[place] != 0) return false;
    kept_[place] = 1;
  }
  for (std::uint32_t& age : std::span(ages_).first(members_)) ++age;
  std::ranges::fill(std::span(ages_).subspan(members_), 0);

  // Elitisms mostly list survivors by loss, or parents and then children by place. Both save a
  // sort.
  const auto in_order = [&](std::span<const Index> some) {
    return std::ranges::is_sorted(some, better, [&](Index place) { return losses_[place]; });
  };
  const std::span parents(
      places.begin(), std::ranges::find_if(places, [&](Index place) { return place >= members_; }));
  const bool sorted = in_order(places);
  const bool merges =
      !sorted && !ranking.empty() && std::ranges::is_sorted(places) && in_order(parents);
  arrange(merges ? merge(parents, ranking) : places);
  free_other_rows();
  if (!sorted && !merges) sort_members(members_);
  return true;
}

std::span<const Index> Pool::merge(std::span<const Index> parents, std::span<const Index> ranking) {
  auto parent = parents.begin();
  auto next = order_.begin();
  for (const Index child : ranking) {
    const Index place = members_ + child;
    if (kept_[place] == 0) continue;
    while (parent != parents.end() && !better(losses_[place], losses_[*parent]))
      *next++ = *parent++;
    *next++ = place;
  }
  std::copy(parent, parents.end(), next);
  return order_;
}

void Pool::archive(Archive& archive, const LowRankChildren& latest) {
  for (std::size_t place = 0; place < members_; ++place) {
    archive(losses_[place], ages_[place]);
    set_loss(place, losses_[place]);
    archive.floats({rows_[place], state_offset() + shape_.state + shape_.cases});
    if (!lazy_) continue;
    constexpr Index no_child = -1;
    Index child = description(place).children == nullptr ? no_child : description(place).child;
    archive(child);
    if (child == no_child)
      archive.floats(blank_genes(place));
    else if (child < latest.size())
      lazy_->describe(rows_[place], {&latest, child});
    else
      throw InputError("a member of its population is missing");
  }
}

}  // namespace brood
