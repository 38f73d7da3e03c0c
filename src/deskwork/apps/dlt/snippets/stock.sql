create table stock (
    $depot varchar(20) not null,
    $article varchar(20) not null,
    on_hand int not null,
    created_at datetime not null,
    $changed datetime not null comment 'set whenever the row is written',
    $retired datetime comment 'set when the depot stops keeping the article'
);
