//! The three curves as one picture.

use crate::curves::Curve;
use plotters::prelude::*;

const LINE: RGBColor = RGBColor(31, 106, 178);
const CURRENT: RGBColor = RGBColor(214, 84, 22);
const FONT: &str = "sans-serif";

pub fn draw(title: &str, curves: &[Curve; 3]) -> Result<String, DrawingAreaErrorKind<std::io::Error>> {
    let mut svg = String::new();
    let picture = SVGBackend::with_string(&mut svg, (1200, 380)).into_drawing_area();
    picture.fill(&WHITE)?;
    for (area, curve) in picture.titled(title, (FONT, 22))?.split_evenly((1, 3)).iter().zip(curves) {
        let mut chart = ChartBuilder::on(area)
            .margin(14)
            .margin_right(24)
            .x_label_area_size(44)
            .y_label_area_size(48)
            .build_cartesian_2d(0..curve.end(), 0.0..105.0)?;
        chart
            .configure_mesh()
            .x_desc(curve.label)
            .x_labels(6)
            .y_labels(6)
            .y_label_formatter(&|percent| format!("{percent:.0}%"))
            .label_style((FONT, 16))
            .light_line_style(TRANSPARENT)
            .bold_line_style(BLACK.mix(0.08))
            .draw()?;
        // Each value holds for everything that is rounded up to it.
        let starts = [0].into_iter().chain(curve.points.iter().map(|&(x, _)| x));
        let mut steps = Vec::from_iter(
            starts.zip(&curve.points).flat_map(|(start, &(end, percent))| [(start, percent), (end, percent)]),
        );
        steps.dedup();
        chart.draw_series(LineSeries::new(steps, LINE.stroke_width(2)))?;
        chart.draw_series(curve.current.map(|(x, percent)| {
            let offset = (if x > curve.end() / 2 { -110 } else { 10 }, if percent > 90.0 { 10 } else { -20 });
            let label =
                Text::new(format!("{x}: {percent:.1}%"), offset, (FONT, 17).into_font().color(&CURRENT));
            EmptyElement::at((x, percent)) + Circle::new((0, 0), 5, CURRENT.filled()) + label
        }))?;
    }
    picture.present()?;
    drop(picture);
    Ok(svg)
}
