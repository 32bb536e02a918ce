mod mutations;
mod tables;
