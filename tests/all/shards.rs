//! Shards, and `merge`.

use serde_json::Value;

use crate::project::Project;

const SPEC: &str = "title = 'Shards'
[check.small]
sweep = ['z in 1..2', 'a in {1/2, 2}']
vars = 'x in [0, 1]'
show = ['z/3', 'a']
claim = 'a*x <= z'
[check.constant]
sweep = 't in 1..2'
vars = 'x in [0, 1]'
claim = 't*x <= C'
find = 'min C'
[check.large]
sweep = 'n in 1..1100'
claim = 'sqrt(n) < 30.01'
expect = 'proved iff n <= 900'
";

fn write_shards(project: &Project, count: usize) {
    for index in 1..=count {
        let run = project.run(&format!("check spec.toml --shard {index}/{count} --format json"));
        project.write(&format!("of{count}/{index}.json"), run.stdout);
    }
}

pub fn untimed(document: &Value) -> Vec<Value> {
    let mut results = document["results"].as_array().unwrap().clone();
    results.iter_mut().for_each(|result| result["seconds"] = Value::Null);
    results
}

#[test]
fn merged_shards_equal_the_whole_run() {
    let project = Project::new(SPEC);
    let whole = project.run("check spec.toml --format json").exits(1).json();
    assert_eq!(untimed(&whole).len(), 1106);
    for count in [1, 3] {
        write_shards(&project, count);
        let merged = project.run(&format!("merge of{count} --format json")).exits(1).json();
        assert_eq!(untimed(&merged), untimed(&whole));
    }
    let table = project.run("check spec.toml --format csv --baseline whole --accept").stdout;
    let merged = project.run("merge of3/3.json of3/1.json of3/2.json --format csv --baseline merged --accept");
    assert_eq!(merged.exits(1).stdout, table);
    assert_eq!(project.read("merged"), project.read("whole"));
    project.run("merge of3").prints("spec.toml: Shards").prints("min C in [").prints("1106 verdicts");
}

#[test]
fn errors_and_empty_shards_survive_a_merge() {
    let project = Project::new("[check.a]\nsweep = 'k in {1, 1/0, 3}'\nclaim = 'k > 0'");
    write_shards(&project, 4);
    project.run("merge of4").exits(2).prints("2 verdicts: 2 proved. 1 error.").complains("spec.toml:2:9: `1/0` has no");
}

#[test]
fn missing_duplicate_and_foreign_shards_are_refused() {
    let spec = "[check.a]\nsweep = 'k in 1..7'\nclaim = 'k > 0'";
    let project = Project::new(spec);
    write_shards(&project, 2);
    write_shards(&project, 3);
    let refuses = |files: &str, reason: &str| {
        assert_eq!(project.run(&format!("merge {files}")).exits(2).complains(reason).stdout, "");
    };
    refuses("of3/2.json", "shards are missing: 1/3, 3/3");
    refuses("of2/1.json of3/2.json", "shards of different runs");
    let second = project.read("of2/2.json");
    project.write("copy.json", &second);
    refuses("of2 copy.json", "are both shard 2/2");
    project.write("cut.json", &second[..second.len() / 2]);
    refuses("of2/1.json cut.json", "cut.json is not a whole shard");
    let mut short: Value = serde_json::from_str(&second).unwrap();
    short["results"].as_array_mut().unwrap().pop();
    project.write("short.json", short.to_string());
    refuses("of2/1.json short.json", "one result or error for each");
    project.write("whole.json", project.run("check spec.toml --format json").stdout);
    refuses("whole.json", "does not say which one");
    project.write("spec.toml", spec.replace("k > 0", "k > -1"));
    project.write("other.json", project.run("check spec.toml --shard 2/2 --format json").stdout);
    refuses("of2/1.json other.json", "they differ in spec.toml");

    for shard in ["0/2", "3/2", "1/0", "1"] {
        project.run(&format!("check spec.toml --shard {shard}")).exits(2).complains("I from 1 to N");
    }
    project.run("check spec.toml --shard 1/2 --baseline b").exits(2);
}

#[cfg(unix)]
#[test]
fn the_tasks_of_the_job_array_make_up_the_run() {
    let project = Project::new("[check.a]\nsweep = 'k in 1..7'\nclaim = 'k < 7'");
    project.run("init --add slurm").exits(0);
    for task in ["1", "2"] {
        let mut script = std::process::Command::new("bash");
        script.current_dir(project.path("")).args(["sweep.sbatch", "spec.toml"]);
        script.env("LEMMACHECK", env!("CARGO_BIN_EXE_lemmacheck"));
        assert!(
            script.envs([("SLURM_ARRAY_TASK_ID", task), ("SLURM_ARRAY_TASK_COUNT", "2")]).status().unwrap().success()
        );
    }
    project.run("merge shards").exits(1).prints("7 verdicts: 6 proved, 1 refuted.");
}
