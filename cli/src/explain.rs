//! `explain`: one launch, judged as the attribute would, with all that can be said about it.

use crate::advice::{best_blocks, caveat, on_target, shared_limits};
use crate::answer::Answer;
use crate::attribute::Attribute;
use crate::curves::curves;
use crate::keys::Keys;
use crate::style::{ERROR, HEADING, WARNING, paint};
use launch_config_arch::check::{Compiled, Dims, Extent, Key, Planned, Review};
use serde_json::json;
use std::path::Path;

pub fn run(keys: &Keys, svg: Option<&Path>) -> Result<Answer, String> {
    let attribute = keys.attribute()?;
    attribute.with_review(|review| {
        let plan = review.case.planned();
        let mut answer = Answer { text: String::new(), json: json!({}), passes: true };
        // A value that its key cannot hold leaves nothing to work out.
        if plan.spec().knows_kernel() {
            analyse(plan, &attribute, &mut answer);
            plot(plan, svg, &mut answer)?;
        }
        judge(review, &mut answer);
        let mended = attribute.mended().map(|attribute| attribute.text());
        if let Some(mended) = &mended {
            let heading = if answer.passes { "to paste" } else { "to paste, with the fix" };
            answer.text += &format!("{}\n{mended}\n", paint(HEADING, heading));
        }
        answer.json["attribute"] = mended.into();
        Ok(answer)
    })
}

fn analyse(plan: &Planned<'_>, attribute: &Attribute, answer: &mut Answer) {
    let work =
        attribute.numbers(Key::Work).filter(|_| plan.spec().knows_all() && plan.occupancy().blocks() > 0);
    let grid = work.and_then(|work| plan.own_tiling().grid(Extent::new(work)).ok());
    let best = best_blocks(plan);

    let text = &mut answer.text;
    *text += &format!("{plan}\n");
    *text += &grid.map_or(String::new(), |grid| format!("grid {}\n", Dims(grid)));
    let kernel = plan.targets().iter().filter_map(|target| target.compiled).reduce(Compiled::and);
    text.extend(kernel.iter().flat_map(shared_limits).map(|limit| limit + "\n"));
    if let Some((blocks, occupancy)) = &best {
        let blocks = Vec::from_iter(blocks.iter().map(u32::to_string)).join(", ");
        let heading = paint(HEADING, "best blocks:");
        *text += &format!("\n{heading} {blocks}, at {}%{}\n", occupancy.printed(), caveat(plan));
    }
    let (advice, targets): (Vec<_>, Vec<_>) = plan.targets().iter().map(|it| on_target(plan, it)).unzip();
    for (target, advice) in plan.targets().iter().zip(advice) {
        let heading = paint(HEADING, format_args!("with this block on cc {}", target.cc));
        *text += &format!("{heading}\n{advice}");
    }
    *text += "\n";
    answer.json = json!({
        "block": plan.block(),
        "dynamic_smem": plan.dynamic_smem(),
        "grid": grid,
        "occupancy": plan.occupancy().percent(),
        "best_blocks": best.as_ref().map(|(blocks, occupancy)| json!({ "threads": blocks, "occupancy": occupancy.percent() })),
        "targets": targets,
    });
}

fn plot(plan: &Planned<'_>, svg: Option<&Path>, answer: &mut Answer) -> Result<(), String> {
    let curves = curves(plan);
    let Some(path) = svg else {
        answer.text.extend(curves.iter().map(|curve| curve.plot() + "\n"));
        return Ok(());
    };
    let ccs = Vec::from_iter(plan.targets().iter().map(|target| target.cc.to_string()));
    let title =
        format!("Occupancy on {}cc {}", if ccs.len() > 1 { "the worst of " } else { "" }, ccs.join(", "));
    let picture =
        crate::svg::draw(&title, &curves).map_err(|error| format!("cannot draw the plots: {error}"))?;
    std::fs::write(path, picture).map_err(|error| format!("cannot write `{}`: {error}", path.display()))
}

fn judge(review: &Review<'_>, answer: &mut Answer) {
    let mut diagnostics = Vec::new();
    for finding in review.verdict().findings() {
        let message = review.message(finding);
        let (level, style) = if finding.is_error() { ("error", ERROR) } else { ("warning", WARNING) };
        answer.passes &= !finding.is_error();
        answer.text += &format!("{}: {message}\n\n", paint(style, level));
        diagnostics.push(json!({
            "level": level,
            "lint": finding.lint.map(|lint| lint.name()),
            "key": finding.key.name(),
            "message": message.headline(),
            "notes": Vec::from_iter(message.notes()),
            "help": Vec::from_iter(message.helps()),
        }));
    }
    answer.json["compiles"] = answer.passes.into();
    answer.json["diagnostics"] = diagnostics.into();
}
