mod folder;
mod gate;
mod hosts;
mod nginx;
mod s3;
