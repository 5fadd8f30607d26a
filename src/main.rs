//! The `lemmacheck` command.

fn main() -> std::process::ExitCode {
    lemmacheck::cli::main()
}
