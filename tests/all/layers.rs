//! The rules of the source tree that keep the trusted code small.

use std::path::Path;

const LAYERS: [&str; 13] = [
    "number", "formula", "analysis", "kernel", "prover", "disk", "weights", "operator", "objects", "spec", "run",
    "report", "cli",
];

/// Each source file but the tests: the parts of its path under `src`, and its code without comments and test modules.
fn sources() -> Vec<(Vec<String>, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let source = |path: std::path::PathBuf| {
        let module = path.strip_prefix(&root).unwrap().with_extension("");
        let text = std::fs::read_to_string(path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code: Vec<&str> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
        (module.iter().map(|part| part.to_str().unwrap().to_owned()).collect::<Vec<_>>(), code.join("\n"))
    };
    let all = files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).map(source);
    all.filter(|(module, _)| module.len() > 1 && !module.iter().any(|part| part == "tests")).collect()
}

fn layer(name: &str) -> usize {
    LAYERS.iter().position(|layer| *layer == name).unwrap_or_else(|| panic!("`{name}` is not a layer"))
}

fn imports(code: &str) -> impl Iterator<Item = &str> {
    code.split("crate::").skip(1).map(|rest| rest.split(|c: char| !c.is_alphanumeric()).next().unwrap())
}

fn is_trusted(module: &[String]) -> bool {
    layer(&module[0]) <= layer("kernel") || (module[0] == "objects" && !module.iter().any(|part| part == "search"))
}

#[test]
fn a_layer_imports_only_those_below_it() {
    let sources = sources();
    assert!(sources.len() > 100);
    for (module, code) in &sources {
        for import in imports(code) {
            assert!(layer(import) <= layer(&module[0]), "{module:?} imports {import}");
        }
    }
}

#[test]
fn trusted_code_imports_no_search() {
    for (module, code) in sources().iter().filter(|(module, _)| is_trusted(module)) {
        for untrusted in ["prover", "disk", "weights", "operator"] {
            assert!(imports(code).all(|import| import != untrusted), "{module:?} imports {untrusted}");
        }
        let mut uses = code.lines().filter(|line| !line.starts_with("pub(crate) use search::"));
        assert!(!uses.any(|line| line.contains("search::")), "{module:?} imports a search");
    }
}
