"""Entries that get, put and delete files on FTP, FTPS and SFTP servers."""
