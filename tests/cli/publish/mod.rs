mod folder;
mod gate;
mod hosts;
mod nginx;
mod opening;
mod s3;
mod s3_faults;
