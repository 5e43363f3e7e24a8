#pragma once

#include <vector>

#include "brood/report/analysis.hpp"
#include "brood/report/document.hpp"
#include "brood/report/effects.hpp"
#include "brood/report/figures/palette.hpp"
#include "brood/report/overall.hpp"

// Each function gives those of its figures for which there is data.
namespace brood::report {

/// The final score of every seed, or its evaluations to solve.
std::vector<Figure> score_figures(const Analysis& analysis, const Palette& palette);

/// The share of runs solved and the best loss, against evaluations.
std::vector<Figure> progress_figures(const Analysis& analysis, const Palette& palette);
/// The best loss against CPU time, diversity, and how often children beat their parents.
std::vector<Figure> diagnostic_figures(const Analysis& analysis, const Palette& palette);

/// The effect and the importance of each setting, and up to `maps` heat maps of pairs of them.
/// Their ids end in `suffix`.
std::vector<Figure> setting_figures(const Analysis& analysis, const Effects& effects,
                                    const std::string& suffix, std::size_t maps);

Figure mean_rank_figure(const Overall& overall, const Palette& palette);

/// "scores-xor" for the first of an Analysis's panels, then "scores2-xor".
inline std::string panel_id(const std::string& kind, std::size_t panel, const Analysis& analysis) {
  return kind + (panel == 0 ? "" : std::to_string(panel + 1)) + "-" + analysis.slug;
}

}  // namespace brood::report
