create table teams (team_id int primary key, title varchar(40), site varchar(40));
create table employees (
    employee_id int primary key,
    team_id int,
    name varchar(60),
    born_on date,
    iban varchar(34),
    phone varchar(20),
    salary int
);
create table absences (absence_id int primary key, employee_id int, days int);
create table courses (course_id int primary key, employee_id int, subject varchar(40));
