//! A function or a set that an extension theorem makes of finitely many points.

use kernel::formula::functions::extension_variables;
use kernel::formula::{General, Op, Term};
use kernel::library::{EXTENSIONS, Fact};

use super::text;
use crate::outcome::WitnessTable;
use crate::wording::counted;

pub(crate) struct Extension<'a> {
    theorem: &'static Fact,
    pub parameters: &'a [Term],
    /// A point, and then a slope and a value, or only a value, or the nearest point of a set.
    pub rows: Vec<&'a [Term]>,
}

impl<'a> Extension<'a> {
    pub fn of(value: &'a Term) -> Option<Self> {
        let Op::General(General::Extension(name)) = value.op() else { return None };
        let theorem = EXTENSIONS.iter().find(|theorem| theorem.name == *name)?;
        let (parameters, _, [datum, _]) = extension_variables(theorem)?;
        let (parameters, data) = value.args().split_at_checked(parameters.len())?;
        Some(Extension { theorem, parameters, rows: data.chunks_exact(datum.len()).collect() })
    }

    pub fn is_set(&self) -> bool {
        self.theorem.name == "convex_hull"
    }

    /// Whether the slopes are gradients, and not only subgradients.
    pub fn is_smooth(&self) -> bool {
        self.theorem.name == "smooth_extension"
    }

    /// The rows as text, each once.
    fn written(&self) -> Vec<Vec<String>> {
        let rows = self.rows.iter().map(|row| Vec::from_iter(row.iter().map(text)));
        indexmap::IndexSet::<_>::from_iter(rows).into_iter().collect()
    }

    pub(super) fn summary(&self) -> String {
        let kind = if self.is_set() { "a convex set" } else { "a function" };
        format!("{kind} given at {}", counted(self.written().len(), "point"))
    }

    /// Why there is such a function, and what it is like.
    fn caption(&self, f: &str) -> String {
        let convex =
            |mu: &Term| if mu.is_zero() { format!("convex({f})") } else { format!("strongly_convex({f}, {mu})") };
        let pieces = "as a maximum of one piece for each row";
        let (properties, reason) = match (self.theorem.name.as_str(), self.parameters) {
            ("convex_hull", _) => return format!("{f} is the convex hull of these nearest points"),
            ("smooth_extension", [mu, size]) => {
                let curvature = if *mu == -size { String::new() } else { format!(" and {}", convex(mu)) };
                (format!("smooth({f}, {size}){curvature}"), "by the theorem of Taylor, Hendrickx and Glineur")
            }
            ("convex_extension", [mu]) => (convex(mu), pieces),
            ("convex_lipschitz_extension", [size]) => (format!("convex({f}) and lipschitz({f}, {size})"), pieces),
            ("lipschitz_extension", [size]) => (format!("lipschitz({f}, {size})"), "by Kirszbraun's theorem"),
            ("cocoercive_extension", [beta]) => (format!("cocoercive({f}, {beta})"), "by Kirszbraun's theorem"),
            ("monotone_extension", [mu]) => (
                if mu.is_zero() { format!("monotone({f})") } else { format!("strongly_monotone({f}, {mu})") },
                "by the Debrunner-Flor theorem",
            ),
            (name, _) => return format!("{f} extends these rows, by the theorem `{name}`"),
        };
        format!("{f} extends these rows with {properties}, {reason}")
    }

    /// The theorem's hypotheses about the rows, in its own names.
    fn condition(&self) -> Option<String> {
        let (parameters, _, data) = extension_variables(self.theorem)?;
        let [first, second] = data.map(|row| Vec::from_iter(row.iter().map(Term::to_string)));
        let is_about_rows =
            |text: &&str| text.split(|c: char| !c.is_alphanumeric()).any(|word| first.iter().any(|own| own == word));
        let needs = Vec::from_iter(self.theorem.statement.assume.iter().map(String::as_str).filter(is_about_rows));
        let values = parameters.iter().zip(self.parameters).map(|(name, value)| format!("{name} = {value}"));
        let values = Vec::from_iter(values).join(", ");
        let with = if values.is_empty() { values } else { format!(", for {values}") };
        Some(format!("any two rows ({}) and ({}) have {}{with}", first.join(", "), second.join(", "), needs.join("; ")))
    }

    pub(super) fn table(&self, name: &str) -> WitnessTable {
        let header: &[&str] = match self.rows.first().map(|row| row.len()) {
            _ if self.is_set() => &["point", "nearest point"],
            _ if self.is_smooth() => &["point", "gradient", "value"],
            Some(3) => &["point", "subgradient", "value"],
            _ => &["point", "value"],
        };
        WitnessTable {
            variables: vec![name.into()],
            caption: self.caption(name),
            theorem: Some(self.theorem.name.clone()),
            condition: self.condition(),
            header: header.iter().map(|title| title.to_string()).collect(),
            rows: self.written(),
            names: Vec::new(),
        }
    }
}
